//! Overrides, component properties, swaps, derived data and variables.

use serde_json::{Value as Json, json};

use crate::{
    assert_warns, imported,
    layers::layer,
    props,
    writer::{Design, PAGE, boxed, merge, rgba, solid},
};

/// Two icons, 1:1 and 2:1, and a button, 3:1, with a label and an instance of the first icon. The
/// button's properties are 8:1 for the label, 8:2 for the icon and 8:3 for whether that shows.
fn library() -> Design {
    let mut design = Design::with_page();
    design.add("1:1", PAGE, "SYMBOL", json!({}));
    design.add("1:2", "1:1", "ELLIPSE", json!({"fillPaints": solid(0)}));
    design.add("2:1", PAGE, "SYMBOL", json!({}));
    design.add("2:2", "2:1", "ELLIPSE", json!({"fillPaints": solid(0), "overrideKey": "70:1"}));

    let definitions = json!([{"id": "8:11", "parentPropDefId": "8:1"}]);
    let button =
        json!({"opacity": 0.5, "cornerRadius": 4, "fillPaints": solid(0), "componentPropDefs": definitions});
    design.add("3:1", PAGE, "SYMBOL", boxed("Button", [50, 0, 80, 20], button));
    design.add("3:2", "3:1", "FRAME", json!({}));
    let binding =
        json!({"variableField": "TEXT_DATA", "variableData": {"value": {"propRefValue": {"defId": "8:11"}}}});
    let label =
        json!({"textData": {"characters": "Label"}, "parameterConsumptionMap": {"entries": [binding]}});
    design.add("3:3", "3:2", "TEXT", boxed("Label", [4, 0, 40, 20], label));
    let references = json!([
        {"defID": "8:2", "componentPropNodeField": "OVERRIDDEN_SYMBOL_ID"},
        {"defID": "8:3", "componentPropNodeField": "VISIBLE"},
    ]);
    let red = entry(&["1:2"], json!({"fillPaints": solid(0xff0000)}));
    design.add(
        "3:4",
        "3:1",
        "INSTANCE",
        merge(instance("1:1", &[red]), json!({"componentPropRefs": references})),
    );
    design
}

fn entry(path: &[&str], fields: Json) -> Json {
    merge(json!({"guidPath": {"guids": path}}), fields)
}

fn instance(component: &str, overrides: &[Json]) -> Json {
    json!({"symbolData": {"symbolID": component, "symbolOverrides": overrides}})
}

/// The `override/` and `derived/` properties of an instance with `fields`.
fn entries(design: Design, fields: Json) -> Json {
    let mut all = layer(design, "INSTANCE", fields);
    all.as_object_mut().unwrap().retain(|key, _| key.contains('/'));
    all
}

fn fill(color: &str) -> Json {
    json!([{"type": "solid", "color": color}])
}

#[test]
fn an_instance_states_its_place_and_what_differs_from_its_component() {
    let fields = boxed("Button", [0, 0, 80, 20], merge(instance("3:1", &[]), json!({"cornerRadius": 4})));
    assert_eq!(
        layer(library(), "INSTANCE", fields),
        json!({
            "type": "instance", "component": "3:1", "name": "Button", "x": 0, "width": 80, "height": 20,
            "opacity": 1, "fills": [],
        })
    );
}

#[test]
fn overrides_reach_through_frames_and_nested_instances() {
    let overrides = [
        entry(&["3:3"], json!({"opacity": 0.25, "name": "Label"})),
        entry(&["3:4", "1:2"], json!({"fillPaints": []})),
        entry(&["3:1"], json!({"opacity": 0.75})),
    ];
    assert_eq!(
        entries(library(), instance("3:1", &overrides)),
        json!({"override/3:3/opacity": 0.25, "override/3:4;1:2/fills": null})
    );
}

#[test]
fn an_override_back_to_the_components_value_stands_above_a_nested_one() {
    let black = entry(&["3:4", "1:2"], json!({"fillPaints": solid(0)}));
    assert_eq!(
        entries(library(), instance("3:1", &[black])),
        json!({"override/3:4;1:2/fills": fill("#000000")})
    );
}

#[test]
fn a_swap_leads_to_the_layers_of_the_new_component_by_their_keys() {
    let blue = entry(&["3:4", "70:1"], json!({"fillPaints": solid(0x0000ff)}));
    let by_override = instance("3:1", &[blue.clone(), entry(&["3:4"], json!({"overriddenSymbolID": "2:1"}))]);
    let assignments = json!({"componentPropAssignments": [{"defID": "8:2", "value": {"guidValue": "2:1"}}]});
    for fields in [by_override, merge(instance("3:1", &[blue]), assignments)] {
        assert_eq!(
            entries(library(), fields),
            json!({"override/3:4/component": "2:1", "override/3:4;2:2/fills": fill("#0000ff")})
        );
    }
}

#[test]
fn component_properties_become_overrides_also_of_a_nested_instance() {
    let assignments = json!({"componentPropAssignments": [
        {"defID": "8:1", "varValue": {"value": {"textDataValue": {"characters": "Save"}}}},
        {"defID": "8:3", "value": {"boolValue": false}},
    ]});
    assert_eq!(
        entries(library(), merge(instance("3:1", &[]), assignments.clone())),
        json!({"override/3:3/text": "Save", "derived/3:3/glyphs": null, "override/3:4/hidden": true})
    );

    let mut design = library();
    design.add("4:1", PAGE, "SYMBOL", json!({}));
    design.add("4:2", "4:1", "INSTANCE", merge(instance("3:1", &[]), assignments));
    assert_eq!(entries(design.clone(), instance("4:1", &[])), json!({}));
    let shown = entry(
        &["4:2"],
        json!({"componentPropAssignments": [{"defID": "8:3", "value": {"boolValue": true}}]}),
    );
    assert_eq!(entries(design, instance("4:1", &[shown])), json!({"override/4:2;3:4/hidden": null}));
}

#[test]
fn a_swapped_variant_keeps_the_properties_of_the_instance_that_it_replaces() {
    let mut design = library();
    let assignments =
        json!({"componentPropAssignments": [{"defID": "8:1", "value": {"textValue": {"characters": "Go"}}}]});
    design.add("4:1", PAGE, "SYMBOL", json!({}));
    design.add("4:2", "4:1", "INSTANCE", merge(instance("3:1", &[]), assignments));
    design.add(
        "5:1",
        PAGE,
        "SYMBOL",
        json!({"componentPropDefs": [{"id": "8:12", "parentPropDefId": "8:1"}]}),
    );
    design.add(
        "5:2",
        "5:1",
        "TEXT",
        json!({"componentPropRefs": [{"defID": "8:12", "componentPropNodeField": "TEXT_DATA"}]}),
    );
    assert_eq!(
        entries(design, instance("4:1", &[entry(&["4:2"], json!({"overriddenSymbolID": "5:1"}))])),
        json!({"override/4:2/component": "5:1", "override/4:2;5:2/text": "Go", "derived/4:2;5:2/glyphs": null})
    );
}

#[test]
fn derived_data_gives_places_geometry_and_glyphs() {
    let mut design = library();
    let blob = design.path("M 0 0 L 1 1");
    let glyphs = json!({"glyphs": [{"commandsBlob": blob, "position": [0, 9], "fontSize": 10}]});
    let derived = json!({"derivedSymbolData": [
        entry(&["3:3"], json!({"size": [60, 20], "transform": [1, 0, 0, 0, 1, 0], "derivedTextData": glyphs})),
        entry(&["3:4", "1:2"], json!({"size": [1, 1], "fillGeometry": [{"commandsBlob": blob}]})),
    ]});
    assert_eq!(
        entries(design, merge(instance("3:1", &[entry(&["3:3"], json!({"size": [55, 20]}))]), derived)),
        json!({
            "derived/3:3/x": null, "derived/3:3/width": 60, "derived/3:3/geometrySize": [60, 20],
            "derived/3:3/glyphs": {"outlines": ["M0 0L1-1"], "placed": [[0, 0, 9, 10, 0]]},
            "derived/3:4;1:2/width": 1, "derived/3:4;1:2/height": 1, "derived/3:4;1:2/geometrySize": [1, 1],
            "derived/3:4;1:2/fillGeometry": [{"path": "M0 0L1 1"}],
        })
    );
}

#[test]
fn an_instance_in_another_mode_takes_that_modes_colours() {
    let mut design = Design::with_page();
    let modes = json!([{"id": "6:2", "sortPosition": "b"}, {"id": "6:1", "sortPosition": "a"}]);
    design.add("1:1", PAGE, "VARIABLE_SET", json!({"variableSetModes": modes}));
    let variable = |light: Json, dark: Json| {
        let values = json!([{"modeID": "6:2", "variableData": {"value": dark}}, {"modeID": "6:1", "variableData": {"value": light}}]);
        json!({"variableSetID": {"guid": "1:1"}, "variableDataValues": {"entries": values}})
    };
    let alias = |id| json!({"alias": {"guid": id}});
    design.add("1:2", PAGE, "VARIABLE", variable(json!({"colorValue": rgba(0x111111)}), alias("1:3")));
    design.add("1:3", PAGE, "VARIABLE", variable(alias("1:3"), json!({"colorValue": rgba(0xeeeeee)})));
    design.add("2:1", PAGE, "SYMBOL", json!({}));
    design.add(
        "2:2",
        "2:1",
        "ELLIPSE",
        json!({"fillPaints": [{"color": rgba(0xff00ff), "colorVar": {"value": alias("1:2")}}]}),
    );
    design.add("3:1", PAGE, "SYMBOL", json!({}));
    design.add("3:2", "3:1", "INSTANCE", instance("2:1", &[]));
    let dark = json!({"entries": [{"variableSetID": {"guid": "1:1"}, "variableModeID": "6:2"}]});
    design.add("4:1", PAGE, "FRAME", json!({"variableModeBySetMap": dark}));
    design.add("4:2", "4:1", "INSTANCE", instance("3:1", &[]));

    let document = imported(&design).document;
    assert_eq!(props(&document, "1:2"), json!({"type": "variable", "set": "1:1", "value": "#111111"}));
    assert_eq!(props(&document, "1:3")["value"], Json::Null);
    assert_eq!(props(&document, "2:2")["fills"], fill("#111111"));
    assert_eq!(props(&document, "4:2")["override/3:2;2:2/fills"], fill("#eeeeee"));
    assert_eq!(entries(design, instance("3:1", &[])), json!({}));
}

#[test]
fn stale_overrides_and_missing_components_are_reported() {
    let mut design = library();
    design.add("4:1", PAGE, "INSTANCE", instance("3:1", &[entry(&["7:7"], json!({"visible": false}))]));
    design.add("4:2", PAGE, "INSTANCE", instance("7:7", &[]));
    let imported = imported(&design);
    assert_warns(&imported, "no longer has were dropped (1 layer).");
    assert_warns(&imported, "drawn as placeholders (1 layer).");
}

#[test]
fn a_component_that_holds_itself_comes_to_an_end() {
    let mut design = Design::with_page();
    design.add("1:1", PAGE, "SYMBOL", json!({}));
    design.add("2:1", PAGE, "SYMBOL", json!({}));
    let swap = json!({
        "componentPropRefs": [{"defID": "8:1", "componentPropNodeField": "OVERRIDDEN_SYMBOL_ID"}],
        "componentPropAssignments": [{"defID": "8:1", "value": {"guidValue": "1:1"}}],
    });
    design.add("1:2", "1:1", "INSTANCE", merge(instance("2:1", &[]), swap));
    assert_eq!(props(&imported(&design).document, "1:2")["component"], "2:1");
    let assignments = json!({"componentPropAssignments": [{"defID": "8:1", "value": {"guidValue": "1:1"}}]});
    assert_eq!(entries(design, merge(instance("1:1", &[]), assignments)).as_object().unwrap().len(), 32);
}
