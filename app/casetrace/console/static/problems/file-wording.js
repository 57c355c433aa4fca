// The sentences for what an import says of a file. wording.js fills their gaps.

import { bytes } from "../core/format.js";
import { t } from "../core/language.js";

const OTHER_KINDS = {
  html: t("{file} is a web page. Give a CSV, Excel, JSON, RSS or text file, or a zip of those."),
  xml: t("{file} is XML, but no RSS or Atom feed. Save it as CSV or Excel."),
  notation: t("{file} is in Python's or JavaScript's notation. Save it as JSON or CSV."),
  zip: t("{file} is a zip that is packed again, or is no workbook. Unpack it first."),
};
const DOUBTS = {
  no_year: t("it has no year"),
  no_day: t("it has no day"),
  relative: t("it is relative, like “yesterday”"),
  ambiguous: t("its day and month cannot be told apart"),
  unknown_zone: t("its zone's name stands for several"),
  unreadable: t("it is not a usable time"),
};
const ORDERS = {
  day_first: t("day/month/year"),
  month_first: t("month/day/year"),
  year_first: t("year/month/day"),
};

export const FILE_CAUSES = {
  // The file cannot be used
  not_data: ({ kind }) =>
    OTHER_KINDS[kind] ??
    t("{file} is a {kind} file. Give a CSV, Excel, JSON, RSS or text file, or a zip of those.", { kind: kind.toUpperCase() }),
  damaged_file: t("{file} is damaged or incomplete. Save or pack it again."),
  unreadable_workbook: t("{file} is not a workbook that can be read. Save it as xlsx or CSV, with no password."),
  zip_has_password: t("{file} has a password. Pack it again without one."),
  xml_entities: t("{file} declares XML entities, which are not safe to read. Save the feed without them."),
  no_rows: ({ row }) =>
    row
      ? t("{file} has no row that can be imported. Row {row}: {reasons}")
      : t("{file} has no row that can be imported."),
  no_data_in_zip: ({ members }) =>
    members.length
      ? t("{file} holds no file of data, only {members}.")
      : t("{file} holds no files."),
  max_upload_bytes: ({ file, unpacked, limit }) =>
    file && unpacked
      ? t("Unpacked, {file} is over the limit of {size}. Split it into smaller files.", { size: bytes(limit) })
      : t("The file is over the limit of {size}. Split it into smaller files.", { size: bytes(limit) }),
  file_too_long: t("{file} has {limit} characters or more, too many for its format. Split it, or save it as CSV."),
  line_too_long: t("Line {line} of {file} has {limit} characters or more. Shorten or remove it."),
  too_many_files: t("{file} holds {files} files, and may hold {limit}. Split it."),
  sheet_too_large: t("{file} has a sheet of {rows} rows by {columns} columns, which is too large. Delete any stray cell far from the table, or save it as CSV."),

  // Another choice may help
  not_text: t("{file} is not text in a usual encoding. If it is text, choose its “{field}”, or save it as UTF-8."),
  wrong_encoding: t("Line {line} of {file} is not {encoding}. Choose another “{field}”, or save the file as UTF-8."),
  unknown_encoding: t("There is no encoding {encoding}. Choose another “{field}”."),
  no_visible_sheet: t("All the workbook's sheets are hidden. Choose one under “{field}”."),
  unknown_sheet: t("The workbook has no sheet “{name}”. Choose another under “{field}”."),
  no_text_column: t("No column is clearly the text. Choose one under “Text”."),
  rows_are_accounts: t("The rows describe accounts, not posts. If a column holds a post's text, choose it under “{field}”."),
  unknown_column: t("The file has no column “{column}”. Choose another under “{field}”."),

  // Warnings of the file as a whole
  encoding_guessed: t("The encoding was guessed to be {encoding}. If the text is garbled, choose another “{field}”."),
  sheet_guessed: t("The sheet “{sheet}” was read, and not {others}. You can choose another under “{field}”."),
  header_guessed: t("Row {row} was taken as the header, though it has no usual column name. If it is data, put a header above it."),
  text_guessed: t("No column has a usual name for the text, so “{column}” was taken, which holds the most. You can choose another under “{field}”."),
  taken_for_comments: t("Rows share their “{column}”, so they were taken for comments on those posts. If they are reports, set “{field}” to None."),
  date_order: ({ order }) =>
    t("Dates were read as {order}, the only order that fits the whole column.", { order: ORDERS[order] }),
  cut_file: t("The file is cut off, as when a crawler is stopped. The whole records were read."),
  damaged_in_places: t("The file is damaged in places. The whole records were read, and the rest is listed as skipped."),
  stray_comma: t("The file has a stray comma or bracket, as when a crawler is stopped and started again."),
  malformed_feed: t("The feed has faults in its markup, so check that it was read as it was meant."),
  lines_look_like_fields: t("Lines such as “发布时间：…” look like the fields of posts, but each line is read as a document. Save the file as CSV or Excel instead."),
  unusual_separator: t("The first line looks like a header with an unusual separator, but each line is read as a document. Save the file as CSV or Excel instead."),
  objects_not_read: t("The entries under “{path}” have text too, but differ from the records, and were not read. To import them, save them as a file of their own."),
  member_not_data: t("A file in the zip is not data, and was not read."),
  member_not_read: t("A file in the zip was not read. {reasons}"),
  more_rows_skipped: t("Skipped rows that are not listed: {rows}."),
  more_warnings: t("There are more warnings than are listed."),

  // Ids: what is wrong with a column, and what was done instead
  ids_repeat: t("The column “{column}” has the same id for different texts (ids: {ids}, documents: {documents}), as when a spreadsheet rounds long numbers."),
  ids_rounded: t("The column “{column}” has numbers that a spreadsheet rounded, such as {value}."),
  ids_in_other_file: t("The column “{column}” has ids that another file gives to other texts."),
  ids_of_posts: t("The column “{column}” has values that are also the ids of the posts."),
  ids_from_content: t("{reasons} Ids were made from the content instead."),
  ids_from_other_column: t("{reasons} The column “{column}” is the id instead."),
  ids_as_chosen: t("{reasons} It is the id, as you chose, so of rows with one id the last is kept."),
  ids_displaced: t("The column “{column}” has the ids of other stored reports, so those rows get other ids (rows: {rows}). To replace those reports, choose it yourself under “{field}”."),
  unsure_parents: t("Comments or reposts name ids that several files used. They were linked to the documents of the latest file that had to take other ids."),
  kept_as_reports: t("Some comments are already stored as reports, and stay so while the corpus lacks their posts."),

  // Warnings of some rows
  rows_merged: t("Rows that count as one document differ in “{column}”, and only the last is kept. If they are several, choose their columns under “Text” and “Id”."),
  row_realigned: t("A row has other columns than the header, so its cells were matched by what they hold."),
  stray_quote: t("A quotation mark does not enclose a whole cell, and was read as text."),
  date_left_out: ({ doubt }) =>
    t("A date was left out, since {doubt}. Write dates like 2025-05-02 14:30.", { doubt: DOUBTS[doubt] }),
  ambiguous_zone: t("A time zone's name stands for several, and was read as {zone}."),
  unknown_zone: t("A time zone is unknown, so {zone} was used for dates that name none."),
  unfit_value: t("A value of the column “{column}” cannot be used as “{field}”, and was only kept with the document."),
  likely_column: t("Nothing was found for “{field}”, but the column “{column}” looks like it. To use that, choose it under “{field}”."),
  value_left_out: ({ too_large }) =>
    too_large
      ? t("A value in one of the other columns is too large to keep, and was left out.")
      : t("A value in one of the other columns has a broken character, and was left out."),

  // Why a row is skipped
  empty_row: t("The row is empty."),
  no_content: t("The row has neither a title nor a text."),
  cut_row: t("The file ends in the middle of this row."),
  above_table: t("The row is above the table."),
  repeated_header: t("The row repeats the header."),
  later_header: t("The row is another header, for the rows below it."),
  totals_row: t("The row holds totals."),
  other_layout: t("The row has other columns than the header. Put a header of its own above it."),
  extra_cells: t("The row has {cells} cells, but the table has {width} columns. Either the header lacks a name, or a cell that holds the separator lacks quotes."),
  not_a_record: t("The row is not a record with named fields."),
  damaged_record: ({ position }) =>
    position
      ? t("The record is damaged at character {position}.")
      : t("The record is damaged."),
  damaged_to_the_end: t("The record is damaged, and nothing after it can be read."),
  id_length: t("“{field}” is empty, or longer than {limit} bytes."),
  control_character: t("“{field}” holds a line break or another control character."),
  number_lost_digits: t("“{field}” is a number so long that it has lost its last digits. Save it as text."),
  max_metadata_bytes: ({ limit }) =>
    t("The row's other columns hold more than {size}.", { size: bytes(limit) }),
  max_metadata_depth: t("The row's other columns are nested more than {limit} levels deep."),
  unreadable_row: t("The row cannot be read. Whoever runs this service can find the cause in its log."),
};

/** Adds where in the file it is. `member` is a file in a zip, and `count` how often it occurs. */
export function withPlace(sentence, { member, file, count, first_row: row, example }) {
  if (!count) return member && !file ? t("{member}: {sentence}", { member, sentence }) : sentence;
  let place = member;
  if (row) {
    place = member
      ? t("{member}, row {row}", { member, row })
      : t("row {row}", { row });
  }
  if (example) place = t("{place}: “{example}”", { place, example });
  if (count === 1) return t("{sentence} ({place})", { sentence, place });
  return row
    ? t("{sentence} ({count} rows, first {place})", { sentence, count, place })
    : t("{sentence} ({count} files, first {place})", { sentence, count, place });
}
