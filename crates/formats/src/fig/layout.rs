//! Auto layout and constraints. They are kept for a later layout engine; every layer already has the
//! place and size that they gave it.

use super::view::View;
use crate::props::{Props, tidy};

impl View<'_, '_> {
    pub(super) fn add_layout(&self, props: &mut Props) {
        let mut constraints = Props::default();
        constraints.set("horizontal", self.chosen("horizontalConstraint"));
        constraints.set("vertical", self.chosen("verticalConstraint"));
        props.set_layout([self.stack(), self.stack_item(), constraints], &self.file.warnings);
    }

    /// An enum's value, unless it is the first and thus the default.
    fn chosen(&self, field: &str) -> Option<String> {
        self.word(field).filter(|_| !self.get(field).is_blank())
    }

    fn stack(&self) -> Props {
        let mut props = Props::default();
        let Some(direction) = self.chosen("stackMode") else { return props };
        let first = |fields: &[&str]| fields.iter().find_map(|field| self.number(field)).unwrap_or(0.0);
        // Older files have one padding for each axis, and no field for the far sides.
        let is_symmetric = self.get("stackPadding").present().is_some();
        let (top, left) = (
            first(&["stackVerticalPadding", "stackPadding"]),
            first(&["stackHorizontalPadding", "stackPadding"]),
        );
        let far = |field, near| self.number(field).unwrap_or(if is_symmetric { near } else { 0.0 });
        props.set("direction", direction);
        props.set("gap", self.number("stackSpacing"));
        props.set("crossGap", self.number("stackCounterSpacing"));
        props.set("padding", [top, far("stackPaddingRight", left), far("stackPaddingBottom", top), left]);
        props.set("justify", self.chosen("stackPrimaryAlignItems"));
        props.set("align", self.chosen("stackCounterAlignItems"));
        props.set("wrap", self.chosen("stackWrap").map(|_| true));
        props.set("reverseOrder", self.get("stackReverseZIndex").is_true().then_some(true));
        props.set("hug", self.get("stackPrimarySizing").name() != Some("FIXED"));
        props.set("crossHug", self.chosen("stackCounterSizing").is_some());
        props
    }

    fn stack_item(&self) -> Props {
        let mut props = Props::default();
        props.set("grow", self.number("stackChildPrimaryGrow").filter(|&grow| grow != 0.0));
        props.set("align", self.chosen("stackChildAlignSelf").filter(|align| align != "auto"));
        props.set("absolute", self.chosen("stackPositioning").map(|_| true));
        for (field, keys) in [("minSize", ["minWidth", "minHeight"]), ("maxSize", ["maxWidth", "maxHeight"])]
        {
            let size = self.get(field).get("value").record();
            for (key, axis) in keys.into_iter().zip(["x", "y"]) {
                props.set(key, size.get(axis).float().map(tidy).filter(|&bound| bound > 0.0));
            }
        }
        props
    }
}
