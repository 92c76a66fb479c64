//! Shows what a file becomes, without a server: its objects as lines of JSON, or its first page as a
//! picture. Warnings go to stderr.

use std::{
    error::Error,
    io::{BufWriter, Write},
};

use artel_document::Id;
use artel_formats::{Fonts, ImportLimits, Imported, draw::Drawing, import};

const USAGE: &str = "usage: convert FILE json|svg|png|thumbnail";

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, format] = Vec::from_iter(std::env::args()).try_into().map_err(|_| USAGE)?;
    let Imported { document, assets, warnings, .. } =
        import(std::fs::read(path)?.into(), &ImportLimits::default()).map_err(|error| error.to_string())?;
    warnings.iter().for_each(|warning| eprintln!("{warning}"));
    let drawing = Drawing {
        document: &document,
        subjects: &Vec::from_iter(document.visible_pages().take(1).map(|page| page.id)),
        images: &|hash| assets.iter().find(|asset| asset.hash == hash).map(|asset| asset.bytes.clone()),
        fonts: &Fonts::with([]),
    };
    let mut out = BufWriter::new(std::io::stdout().lock());
    match &*format {
        "json" => {
            for object in document.descendants(Id::ROOT) {
                writeln!(out, "{}", object.to_json()?)?;
            }
        }
        "svg" => out.write_all(drawing.svg()?.as_bytes())?,
        "png" => out.write_all(&drawing.png(None)?)?,
        "thumbnail" => out.write_all(&drawing.thumbnail()?)?,
        _ => return Err(USAGE.into()),
    }
    Ok(out.flush()?)
}
