// The service's refusals, failures and warnings, in the console's words.
//
// A sentence is found by a cause's code, or else by the error's. It is a text, or a function that
// chooses one from the cause's values. Its gaps are filled with those values, and {field} with the
// label of the control at fault.

import { bytes, duration, joined, listed, shortened } from "../core/format.js";
import { t } from "../core/language.js";
import { FILE_CAUSES, withPlace } from "./file-wording.js";

const MOST_LISTED = 8;
const LONGEST_QUOTED = 60;

export const DOCUMENT_FIELDS = {
  title: t("Title"),
  text: t("Text"),
  published_at: t("Date"),
  source: t("Source"),
  author: t("Author"),
  url: t("Link"),
  id: t("Id"),
  repost_of: t("Repost of"),
  comment_of: t("Comment on"),
  label: t("True case, for scores"),
};

/** For a field whose control is not on the screen, as when a failed run is shown later. */
const LABELS = {
  name: t("Name"),
  description: t("Description"),
  timezone: t("Time zone"),
  method: t("Method"),
  preset: t("Preset"),
  n_clusters: t("Number of cases"),
  granularity: t("Granularity"),
  since: t("First day of reports"),
  until: t("Last day of reports"),
  seed: t("Seed"),
  device: t("Device"),
  matcher: t("Matcher"),
  text_a: t("First text"),
  text_b: t("Second text"),
  q: t("Search"),
  query: t("Search"),
  region: t("Region"),
  date: t("Day"),
  tags: t("Tags"),
  note: t("Note"),
  document_ids: t("Selected reports"),
  case_ids: t("Selected cases"),
  ...DOCUMENT_FIELDS,
  elements: t("Case elements"),
  metadata: t("Other columns"),
  encoding: t("Encoding"),
  sheet: t("Sheet"),
};

/** The control at fault, for errors whose code says it all. */
const FIELDS = {
  corpus_exists: "name",
  matcher_exists: "name",
  unknown_method: "method",
  device_unavailable: "device",
  encoder_not_allowed: "params.encoder",
  unknown_channel: "channel",
  known_case_exists: "keywords",
};

const FILL_IN = t("Fill in “{field}”.");
const WHOLE_NUMBER = t("“{field}” must be a whole number.");
const NUMBER = t("“{field}” must be a number.");
const NOT_A_DATE = t("“{field}” is not a date. Write it like 2025-05-02.");
const NOT_A_CHOICE = t("“{field}” has a value that is not offered. Choose another.");
const BROKEN_CHARACTER = t("“{field}” holds a broken or invisible character. Remove it.");
const BUSY = t("The service has too much to do just now. Try again in a moment.");
const NO_GPU = t("No GPU is available. Set “Device” to Automatic or CPU.");
const CASE_IS_GONE = t("One of the chosen cases is no longer in this corpus. Remove it, or choose another.");
const RELOAD = t("What is shown here is out of date. Reload the page.");
const ASK_FOR_LOG = t("The service met an unexpected fault. Whoever runs it can find the cause in its log.");

const CAUSES = {
  // The value of a control
  missing: FILL_IN,
  empty_text: t("“{field}” is empty, or holds only spaces. Type something in it."),
  string_too_short: FILL_IN,
  too_short: FILL_IN,
  string_too_long: t("“{field}” may have at most {max_length} characters. Shorten it."),
  too_long: t("“{field}” may have at most {max_length} entries. Remove some."),
  greater_than: t("“{field}” must be more than {gt}."),
  greater_than_equal: t("“{field}” must be at least {ge}."),
  less_than_equal: t("“{field}” must be at most {le}."),
  multiple_of: t("“{field}” must be a multiple of {multiple_of}."),
  int_type: WHOLE_NUMBER,
  int_parsing: WHOLE_NUMBER,
  float_type: NUMBER,
  float_parsing: NUMBER,
  finite_number: t("“{field}” holds a number that is infinite or undefined."),
  string_type: t("“{field}” must be a text."),
  literal_error: NOT_A_CHOICE,
  date_parsing: NOT_A_DATE,
  date_from_datetime_parsing: NOT_A_DATE,
  unusable_time: t("“{field}” cannot be read as a time: “{value}”. Write it like 2025-05-02 14:30."),
  since_after_until: t("“{field}” is later than the end of the period. Swap the two dates."),
  string_unicode: BROKEN_CHARACTER,
  unstorable_character: BROKEN_CHARACTER,
  invalid_name: t("“{field}” may hold only letters of any script, digits, _ and -."),
  unknown_timezone: t("There is no time zone “{value}”. Under “{field}”, give one such as Asia/Shanghai or UTC."),
  max_text_characters: t("“{field}” has {found} characters, and may have {limit}. Shorten it."),

  // Words, watches and searches
  alias_too_short: t("“{alias}” under “{field}” is too short. Use two characters or more."),
  alias_of_two: t("“{alias}” under “{field}” stands for two things: {names}. Put all the names of one thing on one line."),
  too_many_words: t("“{field}” has {words} words, and may have {limit}. Remove some."),
  also_wanted: t("“{word}” is both wanted and left out. Remove it from “{field}”, or from the other list."),
  invalid_time_of_day: t("“{field}” must be a time of day, such as 08:30."),
  no_trigger: t("Tick at least one box under “{field}”."),
  max_watches: t("A corpus may have {limit} watches. Delete one first."),
  max_known_cases: t("A corpus may have {limit} known cases. Remove one first."),
  unopened_bracket: t("The search has a ) with no ( before it. Remove it."),
  unclosed_bracket: t("The search has a ( that is not closed, or empty brackets."),
  unclosed_quote: t("The search has a quotation mark that is not closed, or an empty phrase."),
  lone_operator: t("In a search, AND and OR need a word on each side, and NOT one after it."),
  nested_too_deep: t("The search has too many brackets within brackets. Simplify it."),
  too_many_rows_for_excel: t("Excel holds at most {limit} rows. Export as CSV instead."),

  // Runs
  no_reports: t("The corpus has no reports, or none in the chosen dates. Import some, or widen the dates."),
  only_comments: t("The corpus has only comments, or only those in the chosen dates, and comments make no case. Import the posts that they comment on."),
  max_run_documents: t("The run would have {found} documents, and may have {limit}. Choose fewer days of reports."),
  too_few_documents: t("“{field}” is {n_clusters}, but the run would have only {documents} documents. Lower it, or add documents."),
  too_few_texts: t("“{field}” is {n_clusters}, but only {texts} of the texts are distinct and usable. Lower it, or add documents."),
  needs_n_clusters: t("This method cannot find the number of cases by itself. Fill in “{field}”."),
  breaks_rule({ type, maximum }) {
    if (type !== "integer" && type !== "number") return NOT_A_CHOICE;
    if (maximum == null) return t("“{field}” must be at least {minimum}.");
    return type === "integer"
      ? t("“{field}” must be a whole number from {minimum} to {maximum}.")
      : t("“{field}” must be a number from {minimum} to {maximum}.");
  },
  unknown_parameter: t("The method has no parameter “{field}”. Reload the page."),
  needed_by_features: t("The chosen features need “{field}”. Switch it on, or choose others."),
  needs_default_preset: t("“{field}” works only with the default preset. Clear it, or change “Preset”."),
  too_many_for_preset: t("This preset takes {limit} distinct texts, and there are {texts}. Set “{field}” to Default."),
  needs_matcher: t("This method needs a trained matcher. Choose one under “{field}”."),
  not_installed: t("This needs the package {package}, which the service lacks. Change “{field}”, or ask whoever runs the service to install it."),
  encoder_not_loaded: t("The encoder {name} cannot be loaded. Clear “{field}”, or ask whoever runs the service to install it."),
  device_unavailable: NO_GPU,
  loss_not_finite: t("The training became unstable. Start it again with a lower learning rate."),
  out_of_memory: t("The work was stopped, most likely for lack of memory. Give it less data, or ask whoever runs the service for more memory."),
  max_job_seconds: ({ limit }) =>
    t("The work was stopped at its time limit of {time}. Give it less data, or ask whoever runs the service for more time.", { time: duration(limit) }),
  max_job_memory_bytes: ({ limit }) =>
    t("The work was stopped at its memory limit of {size}. Give it less data, or ask whoever runs the service for more memory.", { size: bytes(limit) }),

  // Matchers
  unknown_matcher: t("There is no matcher named {name}. Choose another, or train one."),
  too_few_to_mine: t("A matcher needs two cases of at least {smallest} different reports each, and this corpus has {cases}. Add reports, or choose something else to learn from."),
  too_few_pairs: t("There are {label_1} training pairs that match and {label_0} that do not, and a matcher needs {least} of each. Choose something else to learn from."),
  pairs_of_one_label: t("A matcher needs pairs that match and pairs that do not, and a part of this set has only one kind. Choose something else to learn from."),

  ...FILE_CAUSES,
};

/** Errors whose code says it all. */
const ERRORS = {
  unauthorized: t("Enter a valid key to go on. Whoever runs this service can give you one."),
  read_only_key: t("Your key can only read. Enter one that can make changes."),
  corpus_not_allowed: t("Your key reaches only certain corpora, and this is outside them. Enter another key."),

  corpus_not_found: t("The corpus may have been deleted, or its address mistyped. Choose one under Corpora."),
  case_not_found: t("The case may have been removed, or its address mistyped. Look for it under Cases."),
  document_not_found: t("This report has been deleted, or is not of this corpus."),
  correction_not_found: t("This correction has been undone already."),
  import_not_found: t("This import has been deleted with its corpus."),
  purge_not_found: t("The corpus has been deleted meanwhile."),
  run_not_found: t("This run has been deleted. Choose another under Runs."),
  watch_not_found: t("This watch has been deleted."),
  alert_not_found: t("This alert is no longer kept."),
  pair_set_not_found: t("This pair set has been deleted. Choose something else to learn from."),
  matcher_not_found: t("This matcher has been deleted. Choose another, or train one."),
  corpus_exists: t("Another corpus has this name. Choose another name."),
  matcher_exists: t("Another matcher has this name. Choose another name, or delete that one first."),
  cursor_expired: RELOAD,
  invalid_cursor: RELOAD,

  case_merged: t("Nothing was changed. Try again in the case that it joined."),
  case_in_other_corpus: CASE_IS_GONE,
  unknown_case: CASE_IS_GONE,
  merge_with_itself: t("A case cannot be merged with itself. Choose another."),
  unknown_documents: t("Some of these reports have been deleted, so nothing was changed. Reload the page, and choose again."),
  documents_not_in_case: t("Some of these reports have left this case meanwhile, so nothing was changed. Check where they are now."),
  comment_follows_parent: t("A comment always stays with its post, so nothing was changed. Move the post instead."),
  known_case_exists: t("A known case has these keywords already, and would take all their reports. Change the keywords."),
  unknown_channel: t("That channel no longer exists. Choose another."),
  watch_has_no_channel: t("This watch sends its alerts nowhere. Edit it, and choose a channel."),
  cannot_take_back: t("This import cannot be taken back: an earlier version made it, and did not note which documents it added."),

  already_finished: t("It has ended already, so there is nothing to cancel."),
  run_is_active: t("The cases follow this run. Activate another one first."),
  run_not_succeeded: t("This run has no result, since it has not finished or has failed."),
  unknown_method: t("The service no longer has this method. Reload the page, and choose another."),
  encoder_not_allowed: t("The service does not allow this encoder. Clear it, or ask whoever runs the service to allow it."),
  device_unavailable: NO_GPU,
  no_active_run: t("This corpus has no cases to learn from yet. Start a run there first."),
  matcher_not_succeeded: t("This matcher is still being trained, or its training failed. Wait for it, or choose another."),
  matcher_damaged: t("This matcher's saved model is missing or damaged. Delete the matcher, and train it again."),
  source_deleted: t("What it was learning from was deleted. Train it again on something else."),
  worker_lost: t("The service was interrupted during this work. Start it again."),

  queue_full: t("Too much work is waiting already. Try again later, or cancel some of it."),
  too_many_waiting: BUSY,
  overloaded: BUSY,
  body_timeout: t("The upload stalled. Check your connection, and try again."),
  database_unavailable: t("The service cannot reach its database. Try again in a moment."),
  storage_unavailable: t("The service cannot store anything, most likely because its disk is full. Ask whoever runs it to make room."),
};

const NOT_ACCEPTED = t("The service did not accept this. Check what you entered.");
const ASK_TO_ALLOW = t("Ask whoever runs this service to allow this address, and pass the details on.");
const UNREADABLE = t("The file cannot be read as it is. Check it, or save it again as CSV or Excel.");
const NO_ANSWER = t("The service did not answer. Check your connection, and try again in a moment.");
const CANNOT_SORT = t("These documents cannot be sorted with these choices. Start a run with others.");
const CANNOT_TRAIN = t("A matcher cannot be trained on this. Choose something else to learn from.");
const TOO_LARGE = t("This is more than the service takes at once. Send less at a time.");

/** These say less than the service's own text, which is therefore offered too. */
const GENERAL = {
  invalid_request: NOT_ACCEPTED,
  invalid_parameter: NOT_ACCEPTED,
  invalid_query: NOT_ACCEPTED,
  host_not_allowed: ASK_TO_ALLOW,
  origin_not_allowed: ASK_TO_ALLOW,
  invalid_file: UNREADABLE,
  invalid_columns: t("A chosen column is not in the file. Choose another."),
  columns_not_found: FILE_CAUSES.no_text_column,
  no_documents: t("There were no documents to work on."),
  limit_exceeded: t("This goes beyond one of the service's limits. Try it with less."),
  body_too_large: TOO_LARGE,
  clustering_failed: CANNOT_SORT,
  too_few_documents: CANNOT_SORT,
  training_failed: CANNOT_TRAIN,
  too_few_cases: CANNOT_TRAIN,
  unusable_pairs: CANNOT_TRAIN,
  crashed: ASK_FOR_LOG,
  internal_error: ASK_FOR_LOG,
};

/** For an answer that is not the service's own, such as a proxy's. */
const BY_STATUS = {
  0: NO_ANSWER,
  408: NO_ANSWER,
  413: TOO_LARGE,
  429: BUSY,
  502: NO_ANSWER,
  503: NO_ANSWER,
  504: NO_ANSWER,
};
const UNEXPECTED = t("Something unexpected happened. If it happens again, tell whoever runs this service.");

/** The names that a field's control may have, the likeliest first. */
export function namesOf(field) {
  const steps = field.replace(/\[\d+\]/g, "").split(".");
  // Below `aliases` come a user's own words, which could be any control's name.
  return steps[0] === "aliases" ? ["aliases"] : [field, steps.join("."), steps.at(-1), steps[0]];
}

export const fieldsOf = ({ code, causes = [] }) =>
  [...causes.map(({ field }) => field), FIELDS[code]].filter(Boolean);

/** A method's parameter goes by its own name on the screen too. */
function usualLabel(field) {
  const [, parameter] = /\bparams\.(?!matcher$)(.+)/.exec(field) ?? [];
  const path = field.startsWith("elements") ? "elements" : field; // whose entries have a `text`
  return parameter ?? LABELS[namesOf(path).find((name) => Object.hasOwn(LABELS, name))];
}

function shown(value) {
  if (typeof value === "string") return shortened(value, LONGEST_QUOTED);
  if (!Array.isArray(value)) return value;
  const names = value.slice(0, MOST_LISTED).map((name) => `“${shown(name)}”`);
  return listed(names) + (value.length > MOST_LISTED ? "…" : "");
}

/** Null if the console has no words for it, or nothing for a gap in them. */
function worded({ code, field, values }, label) {
  const entry = CAUSES[code];
  if (!entry) return null;
  const { reasons = [], ...others } = values;
  const text = typeof entry === "function" ? entry(values) : entry;
  const inner = reasons.map((reason) => worded(reason));
  const gaps = Object.fromEntries(Object.entries(others).map(([name, each]) => [name, shown(each)]));
  gaps.field = label || (field && usualLabel(field));
  gaps.reasons = joined(inner);
  if (field?.endsWith("_seconds")) {
    // Its control may count in hours or days.
    for (const bound of ["ge", "le"]) gaps[bound] &&= t("{n} s", { n: gaps[bound] });
  }
  const isWhole = [...text.matchAll(/\{(\w+)\}/g)].every(([, name]) => gaps[name] != null);
  return isWhole && !inner.includes(null) ? withPlace(t(text, gaps), gaps) : null;
}

/**
 * Gives `{sentences, details}`. `details` is the service's own text, if the sentences say less.
 * `labels` are those of the controls on the screen, by field.
 */
export function explain(error, labels = {}) {
  const { code, status, causes = [] } = error;
  const found = causes.map((cause) => worded(cause, labels[cause.field]));
  const sentences = [...new Set(found.filter(Boolean))];
  if (found.length && !found.includes(null)) return { sentences };
  if (ERRORS[code]) return { sentences: [ERRORS[code]] };
  return {
    sentences: [...sentences, GENERAL[code] ?? BY_STATUS[status] ?? UNEXPECTED],
    details: status === 0 ? null : error.detail || error.message,
  };
}

/** One line for an `ApiError`, or a job's error. */
export const sentenceFor = (error) => joined(explain(error).sentences);

/** One line for a cause `{code, field, values}`. With none, or no words for it, `fallback`. */
export const sentenceOf = (cause, fallback = UNEXPECTED) => (cause && worded(cause)) ?? fallback;
