//! A table of spans or of usage, each row rewritten as the JSON record that it stands for.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use loopmeter_core::json::{Document, Time, same_name};

/// Whether a table has the column with this name.
type HasColumn<'a> = &'a dyn Fn(&str) -> bool;

pub struct CsvTable {
    reader: Reader,
    columns: Vec<String>,
    holds_spans: bool,
    /// Spreadsheets separate fields by semicolons where a comma is the decimal mark.
    has_decimal_commas: bool,
    /// The fields so far of a row, which may span lines.
    row: Vec<String>,
    field: Vec<u8>,
    /// The size of the row so far.
    pub row_bytes: usize,
}

impl CsvTable {
    /// The table that this line is the header of, if its columns are those of spans or of a usage export.
    pub fn from_header(line: &str, is_usage_export: fn(HasColumn) -> bool) -> Option<Self> {
        let is_plain = |c: char| c.is_alphanumeric() || "\"_-. ,;\t|".contains(c);
        if line.len() > 10_000 || !line.chars().all(is_plain) {
            return None;
        }
        let delimiter = line.bytes().find(|byte| b",;\t|".contains(byte))?;
        let name = |column: &str| column.replace(['"', ' '], "");
        let columns: Vec<_> = line.split(char::from(delimiter)).map(name).collect();
        let has = |name: &str| columns.iter().any(|column| same_name(column, name));
        let holds_spans = has("trace_id") && has("start_time");
        (holds_spans || is_usage_export(&has)).then(|| Self {
            holds_spans,
            has_decimal_commas: !holds_spans && delimiter == b';',
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            columns,
            row: Vec::new(),
            field: Vec::new(),
            row_bytes: 0,
        })
    }

    /// The record that this line completes, or why the row is unreadable.
    #[inline(never)]
    pub fn line(&mut self, line: &str) -> Option<Result<Document, String>> {
        self.row_bytes += line.len();
        let mut buffer = [0; 1024];
        for mut rest in [line.as_bytes(), b"\n"] {
            while !rest.is_empty() {
                let (result, read, written) = self.reader.read_field(rest, &mut buffer);
                rest = &rest[read..];
                self.field.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    self.row
                        .push(String::from_utf8_lossy(&self.field).trim().to_owned());
                    self.field.clear();
                    if record_end {
                        return self.record();
                    }
                }
            }
        }
        None
    }

    fn record(&mut self) -> Option<Result<Document, String>> {
        let row = std::mem::replace(&mut self.row, Vec::with_capacity(self.columns.len()));
        let row_bytes = std::mem::take(&mut self.row_bytes);
        if row.iter().filter(|field| !field.is_empty()).count() <= 1 {
            return None;
        } else if row
            .iter()
            .skip(self.columns.len())
            .any(|field| !field.is_empty())
        {
            return Some(Err(format!(
                "expected {} fields, but found {}",
                self.columns.len(),
                row.len()
            )));
        }
        let mut text = Vec::with_capacity(2 * row_bytes + 32 * self.columns.len());
        text.push(b'{');
        for (column, field) in self.columns.iter().zip(&row) {
            let field = Some(field).filter(|field| !field.is_empty() && *field != "null");
            // An export is known by its columns, whichever of them a row fills.
            if field.is_none() && self.holds_spans {
                continue;
            }
            text.extend(["\"", column, "\":"].into_iter().flat_map(str::bytes));
            match field {
                // Some releases serialise even plain text as JSON.
                Some(field) if is_json_string(field) => text.extend(field.bytes()),
                Some(field)
                    if self.has_decimal_commas
                        && let Some(number) = plain_number(column, field) =>
                {
                    serde_json::to_writer(&mut text, &number).ok()?
                }
                field => serde_json::to_writer(&mut text, &field).ok()?,
            }
            text.push(b',');
        }
        text.push(b'}');
        let record = Document::parse(String::from_utf8(text).ok()?)?;
        // Rows are put in order by their times, which a spreadsheet may have rewritten.
        let time = record.root().key("start_time");
        if self.holds_spans && time.time() == Time::Unreadable {
            return Some(Err(format!(
                "expected a start time such as 2026-12-01T09:00:00Z, but found `{:.40}`",
                time.text()
            )));
        }
        Some(Ok(record))
    }
}

fn is_json_string(field: &str) -> bool {
    field.starts_with('"')
        && Document::parse(format!("[{field}]"))
            .is_some_and(|list| list.root().get("0").raw() == field)
}

/// Respells a number such as `1.234,5` as `1234.5`; `None` when the field is no such number.
fn plain_number(column: &str, field: &str) -> Option<String> {
    const COUNTS: [&str; 4] = ["tokens", "requests", "quantity", "count"];
    let (whole, fraction) = field.split_once(',').unwrap_or((field, ""));
    let groups: Vec<&str> = whole.split(['.', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    // Some places use semicolons with a decimal point, so a lone `3.125` is thousands only in a count.
    let may_be_decimal = field.parse::<f64>().is_ok()
        && !COUNTS
            .iter()
            .any(|word| column.to_ascii_lowercase().contains(word));
    if groups.len() > 1 && (!is_grouped || may_be_decimal) {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{}{point}{fraction}", groups.concat()))
        .filter(|number| number.parse::<f64>().is_ok())
}
