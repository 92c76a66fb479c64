//! The OpenAPI document: what the routes declare, and what all of them have in common.

use std::sync::LazyLock;

use axum::{
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

use crate::{
    PREFIX,
    auth::COOKIE,
    problem::{self, Problem},
    routes,
};

/// Raw bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(#[expect(dead_code, reason = "it only describes a body")] Vec<u8>);

static DOCUMENT: LazyLock<String> = LazyLock::new(|| format!("{:#}\n", document()));

/// This document.
#[utoipa::path(get, path = "/openapi.json", security(()), responses((status = OK, body = Object)))]
pub async fn get_open_api() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}

fn document() -> Value {
    let declared = json!(routes::all().into_openapi());
    let mut paths = json!({});
    for (path, methods) in declared["paths"].as_object().into_iter().flatten() {
        for (method, operation) in methods.as_object().into_iter().flatten() {
            paths[format!("{PREFIX}{path}")][method] = completed(path, operation.clone());
        }
    }
    let mut schemas = declared["components"]["schemas"].clone();
    schemas["Problem"] = json!(Problem::schema());
    for (name, schema) in schemas.as_object_mut().into_iter().flatten() {
        // A generic's item comes as a copy, which would give clients two types for one thing.
        if let Some(item) = name.strip_prefix("Page_") {
            schema["properties"]["items"]["items"] = json!({"$ref": format!("#/components/schemas/{item}")});
        }
    }
    json!({
        "openapi": declared["openapi"],
        "info": {
            "title": "Artel",
            "version": "1",
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
        },
        "security": [{"key": []}, {"cookie": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {"Problem": {
                "description": "An error.",
                "content": {problem::MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
            }},
            "securitySchemes": {
                "key": {"type": "http", "scheme": "bearer", "description": "An API key or a grant."},
                "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE},
            },
        },
    })
}

/// Adds the path's ids as parameters and the error response, and spells the name as JavaScript would.
fn completed(path: &str, mut operation: Value) -> Value {
    let ids = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let ids =
        ids.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    let parameters: Vec<Value> =
        ids.chain(operation["parameters"].as_array().into_iter().flatten().cloned()).collect();
    if !parameters.is_empty() {
        operation["parameters"] = parameters.into();
    }
    for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
        response["description"] =
            status.parse().ok().and_then(|status: StatusCode| status.canonical_reason()).into();
    }
    operation["responses"]["default"] = json!({"$ref": "#/components/responses/Problem"});
    let mut words = operation["operationId"].as_str().unwrap_or_default().split('_');
    let first = words.next().unwrap_or_default().to_owned();
    operation["operationId"] =
        words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..]).into();
    operation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sdk_has_the_present_document() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/client/openapi.json");
        if std::env::var_os("ARTEL_UPDATE_OPENAPI").is_some() {
            std::fs::write(path, &*DOCUMENT).unwrap();
        }
        let committed: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(committed == document(), "run `ARTEL_UPDATE_OPENAPI=1 cargo test -p artel-api`");
    }
}
