#!/usr/bin/env bash
# From a file of reports to corrected cases, with curl and jq. It leaves nothing behind.
#
#     examples/walkthrough.sh app/casetrace/demo/reports.jsonl [METHOD]
#
# CASETRACE_URL names the service, and CASETRACE_API_KEY its key if it has one.
set -euo pipefail

file=${1:?Give a file of reports: CSV, Excel, JSON or plain text.}
method=${2:-fusion}
corpus=/corpora/walkthrough

api() {
  curl --silent --show-error --fail-with-body --header "Authorization: Bearer ${CASETRACE_API_KEY:-}" \
    "${CASETRACE_URL:-http://127.0.0.1:8000}/v1$1" "${@:2}"
}

echo '1. Create a corpus.'
api /corpora --json '{"name": "walkthrough"}' | jq -c '.detail // {name, timezone}'
trap 'api $corpus -X DELETE' EXIT

echo '2. Import the file. ?wait= holds the answer until the work has ended.'
api "$corpus/imports?wait=600" -F "file=@$file" | jq -c '{status, error, created: .result.created}'

echo '3. Train. The first run that succeeds gives the corpus its cases.'
api "$corpus/runs?wait=600" --json "{\"method\": \"$method\"}" | jq -c '{status, error, n_clusters}'

echo '4. Read the three largest cases, and the first days of one.'
cases=$(api "$corpus/cases?limit=3")
jq -c '.items[] | {size, name}' <<<"$cases"
case_id=$(jq -r '.items[0].id' <<<"$cases")
api "/cases/$case_id/timeline?interval=day&limit=3" | jq -c '.items[] | {start, count}'

echo '5. Post a new report, here a copy of a known one. It joins its case at once.'
api "/cases/$case_id/documents?limit=1" |
  jq '{documents: [.items[0] | {id: "late", title, text, published_at}]}' |
  api $corpus/documents --json @- | jq -c '.items[]'

echo '6. Ask why.'
api $corpus/explanations/late | jq -c '{reason, shared_words: .shared_words[:5]}'

echo '7. Rename the case. Later runs keep the name.'
api "/cases/$case_id" -X PATCH --json '{"name": "The case to watch"}' | jq -c '{size, name}'

echo '8. Export it. format=csv and format=xlsx suit spreadsheets.'
api "$corpus/export?format=jsonl&case_id=$case_id" | jq -sc 'map(.id)'
