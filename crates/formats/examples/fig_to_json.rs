//! Prints what a .fig file becomes, one object a line, without a server. Warnings go to stderr.

use std::{
    error::Error,
    io::{BufWriter, Write},
};

use artel_document::Id;
use artel_formats::{ImportLimits, import};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: fig_to_json FILE")?;
    let imported =
        import(std::fs::read(path)?.into(), &ImportLimits::default()).map_err(|error| error.to_string())?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    for object in imported.document.descendants(Id::ROOT) {
        writeln!(out, "{}", object.to_json()?)?;
    }
    for warning in imported.warnings {
        eprintln!("{warning}");
    }
    Ok(out.flush()?)
}
