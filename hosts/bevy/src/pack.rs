//! Content as an asset.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use abilium::{Catalog, ContentError};
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;

/// A content pack, with all that it includes and imports.
///
/// A pack with errors still loads, and holds them. Bevy watches the files of an asset only if it has
/// loaded, so this is what lets a fix to an included file be seen.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Pack(pub(crate) Arc<Result<Catalog, ContentError>>);

impl Pack {
    /// Its content, or what is wrong with it.
    pub fn catalog(&self) -> Result<&Catalog, &ContentError> {
        self.0.as_ref().as_ref()
    }
}

impl From<Catalog> for Pack {
    fn from(catalog: Catalog) -> Self {
        Self(Arc::new(Ok(catalog)))
    }
}

#[derive(TypePath)]
pub(crate) struct PackLoader;

impl AssetLoader for PackLoader {
    type Asset = Pack;
    type Settings = ();
    type Error = io::Error;

    /// The compiler reads synchronously and Bevy does not, so it runs again until it lacks no file.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<Pack> {
        let (mut bytes, mut files) = (Vec::new(), HashMap::new());
        reader.read_to_end(&mut bytes).await?;
        let root = context.path().path().to_string_lossy().replace('\\', "/");
        let mut root_bytes = Some(bytes);
        loop {
            let mut lacking = Vec::new();
            let content = Catalog::load_with(&root, |path| {
                // The root is read first, under the compiler's spelling of its path.
                files.extend(root_bytes.take().map(|bytes| (path.to_owned(), Ok(bytes))));
                let file = files.get(path).cloned().unwrap_or_else(|| {
                    lacking.push(path.to_owned());
                    Err(String::new())
                });
                file.map_err(io::Error::other)
            });
            if lacking.is_empty() {
                return Ok(Pack(Arc::new(content)));
            }
            for path in lacking {
                let file = read(context, &path).await;
                files.insert(path, file);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["pack.toml"]
    }
}

/// Reads from the pack's own source, and has Bevy reload the pack when the file changes.
async fn read(context: &mut LoadContext<'_>, path: &str) -> Result<Vec<u8>, String> {
    let source = context.path().source().clone_owned();
    let path = AssetPath::from_path_buf(PathBuf::from(path)).with_source(source);
    if path.is_unapproved() {
        return Err("it is outside the folder of assets".to_owned());
    }
    context.read_asset_bytes(path).await.map_err(|error| error.to_string())
}
