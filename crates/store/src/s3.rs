//! Blobs in a bucket.

use std::{sync::Arc, time::Duration};

use object_store::{
    ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    prefix::PrefixStore,
};
use url::Url;

use crate::{Aws, Blobs, Error, blobs::failed};

/// Callers retry too, and tell their users meanwhile.
const RETRY_FOR: Duration = Duration::from_secs(3);

impl Blobs {
    /// `url` is `s3://BUCKET/PREFIX`.
    pub async fn bucket(url: &Url, aws: Aws) -> Result<Blobs, Error> {
        let builder = match aws {
            Aws::Environment => AmazonS3Builder::from_env(),
            Aws::Given { endpoint, key } => AmazonS3Builder::new()
                .with_endpoint(endpoint)
                .with_access_key_id(&key)
                .with_secret_access_key(&key),
        };
        let builder = builder.with_bucket_name(url.host_str().unwrap_or_default());
        let mut endpoints = [AmazonS3ConfigKey::S3Endpoint, AmazonS3ConfigKey::Endpoint].into_iter();
        let endpoint = endpoints.find_map(|key| builder.get_config_value(&key));
        let bucket = builder
            .with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")))
            .with_retry(RetryConfig { retry_timeout: RETRY_FOR, ..RetryConfig::default() });
        let store = PrefixStore::new(bucket.build().map_err(failed)?, url.path());
        // A wrong bucket or key shows now, and not at the first checkpoint.
        store.list_with_delimiter(Some(&"none".into())).await.map_err(failed)?;
        Ok(Blobs::new(Arc::new(store)))
    }
}
