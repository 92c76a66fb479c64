//! The large, computed properties: geometry and glyphs.

use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::{
    path::{self, Network},
    view::{FILL_STYLE, View},
};
use crate::{
    kiwi::{Record, Value},
    props::{Props, XY, tidy},
};

pub(super) const MALFORMED: &str = "Shapes and letters whose outlines are damaged were dropped";

const GEOMETRY: [&str; 2] = ["fillGeometry", "strokeGeometry"];

/// The styles of a vector's regions, by their number.
type RegionStyles<'a> = HashMap<u32, Value<'a>>;

impl<'a> View<'_, 'a> {
    pub(super) fn drawing(&self) -> Props {
        let mut props = Props::default();
        let styles = self.region_styles();
        for key in GEOMETRY {
            props.set(key, self.geometry(key, &styles));
        }
        let has_area = props.0.contains_key("fillGeometry");
        if let Some(network) = (!has_area).then(|| self.network()).flatten() {
            let mut regions = Vec::from_iter(
                network
                    .regions
                    .into_iter()
                    .filter_map(|region| self.part(region.path, region.even_odd, styles.get(&region.style))),
            );
            if regions.is_empty() && props.0.is_empty() && network.lines.ends_with('Z') {
                regions.extend(self.part(network.lines.clone(), false, None));
            }
            props.set("fillGeometry", regions);
            props.set("path", Some(network.lines).filter(|lines| !lines.is_empty()));
        }
        props.set("glyphs", self.glyphs());
        if !props.0.is_empty() {
            props.set("geometrySize", self.geometry_size());
        }
        props
    }

    /// What turns the drawing of `before` into this one. Equal blobs are stored once, so what is the
    /// same can be told without converting it.
    pub(super) fn drawing_changes_from(&self, before: &View<'_, 'a>) -> Props {
        let mut props = Props::default();
        // Text is never stretched, so its glyphs hold at any size until others replace them.
        let mut is_current = self.kind == "TEXT";
        for key in GEOMETRY {
            let (ours, theirs) = (self.geometry_field(key), before.geometry_field(key));
            let is_same = (ours.is_blank() && theirs.is_blank()) || ours.same_as(theirs);
            if !is_same {
                let parts = self.geometry(key, &self.region_styles());
                props.0.insert(key, if parts.is_empty() { Json::Null } else { parts.into() });
            }
            let is_given = self.records.last().is_some_and(|record| !record.get(key).is_blank());
            is_current |= !ours.is_blank() && (is_given || !is_same);
        }
        if !self.text_layout().same_as(before.text_layout()) {
            props.0.insert("glyphs", self.glyphs().into());
        }
        if is_current && (!props.0.is_empty() || self.geometry_size() != before.geometry_size()) {
            props.set("geometrySize", self.geometry_size());
        }
        props
    }

    fn geometry_size(&self) -> Option<[f64; 2]> {
        self.get("size").floats(XY).map(|size| size.map(tidy))
    }

    /// A plain box needs no geometry, and without it keeps its corners and strokes when resized.
    fn geometry_field(&self, key: &str) -> Value<'a> {
        let is_box = matches!(
            self.kind,
            "FRAME" | "SYMBOL" | "INSTANCE" | "SECTION" | "RECTANGLE" | "ROUNDED_RECTANGLE"
        );
        let extras = [
            "cornerSmoothing",
            "dashPattern",
            "borderStrokeWeightsIndependent",
            "strokeJoin",
            "strokeBrushGuid",
        ];
        let is_plain = is_box && !self.is_scaled && extras.iter().all(|field| self.get(field).is_blank());
        if is_plain { Value::default() } else { self.get(key) }
    }

    fn geometry(&self, key: &str, styles: &RegionStyles<'a>) -> Vec<Json> {
        let part = |entry: Record<'a>| {
            let data = self
                .file
                .blob(entry.get("commandsBlob"))
                .and_then(|blob| path::shape(blob, self.file.budget));
            if data.is_none() {
                self.warn(MALFORMED);
            }
            let style =
                entry.get("styleID").uint().filter(|_| key == "fillGeometry").and_then(|id| styles.get(&id));
            self.part(data?, entry.get("windingRule").name() == Some("ODD"), style)
        };
        self.geometry_field(key).records().filter_map(part).collect()
    }

    fn part(&self, data: String, even_odd: bool, style: Option<&Value<'a>>) -> Option<Json> {
        let mut props = Props::default();
        props.set("path", Some(data).filter(|data| !data.is_empty())?);
        props.set("evenOdd", even_odd);
        if let Some(style) = style {
            let region = View { records: vec![style.record().into()], modes: self.modes.clone(), ..*self };
            // An empty list counts too: it makes the region a hole.
            if let Some(paints) = region.styled("fillPaints", FILL_STYLE, "fillPaints").present() {
                props.0.insert("fills", json!(region.paints(paints)));
            }
        }
        props.into_json()
    }

    fn region_styles(&self) -> RegionStyles<'a> {
        let table = self.get("vectorData").get("styleOverrideTable");
        table
            .items()
            .filter_map(|style| Some((style.get("styleID").uint().filter(|&id| id != 0)?, style)))
            .collect()
    }

    fn network(&self) -> Option<Network> {
        let data = self.get("vectorData").record();
        let blob = self.file.blob(data.get("vectorNetworkBlob")).filter(|blob| !blob.is_empty())?;
        let size = self.get("size").floats(XY).unwrap_or_default();
        let drawn_at = data.get("normalizedSize").floats(XY).unwrap_or(size);
        let scale = [0, 1].map(|axis| if drawn_at[axis] > 0.0 { size[axis] / drawn_at[axis] } else { 1.0 });
        let network = path::network(blob, scale, self.file.budget);
        if network.is_none() {
            self.warn(MALFORMED);
        }
        network
    }
}
