//! Says what becomes of each field of a node, so that nothing is dropped in silence.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::{kiwi::Record, warnings::Warnings};

/// Fields that the importer reads.
const CARRIED: &str = "guid phase parentIndex type name visible locked opacity blendMode size transform \
    internalOnly mask maskType maskIsOutline frameMaskDisabled resizeToFit effects fillPaints strokePaints \
    backgroundPaints backgroundColor backgroundOpacity backgroundEnabled strokeWeight strokeAlign strokeCap \
    strokeJoin dashPattern borderTopWeight borderRightWeight borderBottomWeight borderLeftWeight \
    borderStrokeWeightsIndependent cornerRadius cornerSmoothing rectangleTopLeftCornerRadius \
    rectangleTopRightCornerRadius rectangleBottomLeftCornerRadius rectangleBottomRightCornerRadius \
    rectangleCornerRadiiIndependent fillGeometry strokeGeometry vectorData booleanOperation count \
    starInnerScale arcData textData derivedTextData fontName fontSize lineHeight letterSpacing textCase \
    textDecoration textAlignHorizontal textAlignVertical textAutoResize textTruncation maxLines hyperlink \
    paragraphSpacing paragraphIndent styleType styleID styleIdForFill styleIdForStrokeFill styleIdForText \
    styleIdForEffect inheritFillStyleID inheritFillStyleIDForStroke inheritTextStyleID inheritEffectStyleID \
    symbolData derivedSymbolData overriddenSymbolID overrideKey guidPath isStateGroup description \
    symbolDescription styleDescription componentPropRefs componentPropAssignments horizontalConstraint \
    verticalConstraint stackMode stackSpacing stackCounterSpacing stackPadding stackHorizontalPadding \
    stackVerticalPadding stackPaddingRight stackPaddingBottom stackPrimaryAlignItems stackCounterAlignItems \
    stackPrimarySizing stackCounterSizing stackWrap stackReverseZIndex stackChildPrimaryGrow \
    stackChildAlignSelf stackPositioning minSize maxSize variableSetID variableResolvedType";

/// Figma's bookkeeping, the state of its editor, and what geometry, glyphs or names already say.
const OF_NO_USE: &str = "editInfo editScopeInfo migrationStatus version userFacingVersion key componentKey \
    originComponentKey sortPosition isPublishable isSymbolPublishable publishID publishFile publishedVersion \
    sourceLibraryKey sharedSymbolVersion sharedSymbolReference sharedSymbolMappings sharedStyleMasterData \
    sharedStyleReference sharedComponentMasterData libraryMoveInfo libraryMoveHistory isSoftDeleted \
    isSoftDeletedStyle ancestorPathBeforeDeletion detachedSymbolId derivedSymbolDataLayoutVersion \
    overrideLevel overrideStash overrideStashV2 propsAreBubbled simplifyInstancePanels autoRename lockMode \
    isPageDivider handleMirroring rectangleCornerToolIndependent proportionsConstrained targetAspectRatio \
    containerSupportsFillStrokeAndCorners containersSupportFillStrokeAndCorners exportBackgroundDisabled \
    exportContentsOnly fontVersion textTracking textUserLayoutVersion textExplicitLayoutVersion \
    textBidiVersion hasHadRTLText emojiImageSet detachOpticalSizeFromFontSize textDecorationSkipInk \
    fontVariantCommonLigatures fontVariantContextualLigatures miterLimit strokeSeed vectorOperationVersion \
    variantPropSpecs stateGroupPropertyValueOrders stackCounterAlign stackJustify stackAlign stackWidth \
    stackHeight brushType scatterStrokeSettings stretchStrokeSettings variableScopes thumbnailInfo \
    isFillStyle isStrokeStyle pasteSource documentColorProfile annotationCategories";

/// Each warning, with the starts of the names of the fields that it is about.
const DROPPED: [(&str, &str); 10] = [
    (
        "Prototype links, overlays and scrolling were dropped",
        "prototype transition overlay scroll connection interaction navigation easing fixedChildren destination",
    ),
    (
        "The data of plugins and widgets was dropped",
        "plugin widget isWidget renderedSyncedState shouldHideCursors jsx",
    ),
    ("Export settings were dropped", "export"),
    ("Guides and layout grids were dropped", "guides layoutGrids styleIdForGrid inheritGridStyleID"),
    (
        "Annotations, statuses and links for developers were dropped",
        "annotation measurements handoff sectionStatus symbolLinks developer codeSyntax",
    ),
    ("Variables were replaced by the values that they have at each layer", "variable"),
    ("Component properties became plain overrides", "componentPropDefs"),
    (
        "Font features, axes and text trimming show only until the text is edited",
        "fontVariant fontVariations toggledO leadingTrim hanging listSpacing textUnderline textDecoration semantic",
    ),
    (
        "The tracks of grid layouts and the finer settings of auto layout were dropped",
        "grid stack bordersTakeSpace",
    ),
    ("Brush and variable-width strokes became plain outlines", "strokeBrush dynamicStroke"),
];

const UNKNOWN: &str = "Settings that Artel does not know were dropped";

/// Reports the fields of a node or an override that are set and not imported.
pub(super) fn report(record: &Record<'_>, warnings: &Warnings) {
    static HARMLESS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| CARRIED.split_whitespace().chain(OF_NO_USE.split_whitespace()).collect());
    if record.get("documentColorProfile").name() == Some("DISPLAY_P3") {
        warnings.add("The file's Display P3 colours are taken as sRGB, and look paler");
    }
    for &(name, value) in
        record.0.iter().filter(|(name, value)| !value.is_blank() && !HARMLESS.contains(name))
    {
        // This holds the bindings of component properties and of variables again.
        if name == "parameterConsumptionMap"
            || value.get("entries").present().is_some_and(|entries| entries.is_blank())
        {
            continue;
        }
        match DROPPED.iter().find(|(_, starts)| starts.split(' ').any(|start| name.starts_with(start))) {
            Some((warning, _)) => warnings.add(warning),
            None => warnings.add_named(UNKNOWN, name),
        }
    }
}
