//! A texture as it is stored: mipmaps in block-compressed tiles, and a small tail of plain texels.
//! `docs/textures.md` explains the design.

mod bc7;
mod mipmaps;
mod pyramid;
mod tiles;
mod usage;

use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

pub(crate) use self::{
    pyramid::{Pyramid, TEXTURE_TILE_SIDE},
    tiles::{TILE_BYTES, decode_tile},
    usage::{AlphaRule, Content, MAP_COUNT, Map, Usage, maps_of},
};
use super::blob::{Blob, Damage};
use crate::{Result, model::Image, spill::Spill};

/// Compressed blocks have little left to gain from a higher one.
const ZSTD_LEVEL: i32 = 1;

/// One of an asset's images.
#[derive(Clone, Debug)]
pub(crate) struct StoredImage {
    pub(crate) name: String,
    /// The file that version 1 of the format kept. Empty where there are textures.
    pub(super) encoded: Blob,
    /// One for each use that materials make of it.
    pub(crate) textures: Vec<Arc<BakedTexture>>,
}

impl StoredImage {
    /// An image that nothing uses is not even decoded.
    pub fn bake(image: &Image, usages: &[Usage], spill: &Spill) -> Result<Self> {
        let bake = |&usage| {
            let texels = image.fetch(spill)?.decode()?;
            BakedTexture::new(texels, usage, spill).map(Arc::new)
        };
        let textures = usages.iter().map(bake).collect::<Result<_>>()?;
        Ok(Self { name: image.name.clone(), encoded: Blob::Memory([].into()), textures })
    }

    /// An image from a file of version 1 has none, and is baked now.
    pub fn texture(&self, usage: Usage) -> Result<Arc<BakedTexture>> {
        match self.textures.iter().find(|texture| texture.usage == usage) {
            Some(texture) => Ok(texture.clone()),
            None => BakedTexture::new(self.read_encoded()?.decode()?, usage, &Spill::never()).map(Arc::new),
        }
    }

    pub fn read_encoded(&self) -> Result<Image> {
        Ok(Image { name: self.name.clone(), encoded: self.encoded.read()?.into() })
    }

    pub(super) fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let of_textures = self.textures.iter().flat_map(|texture| texture.tiles.iter().chain([&texture.tail]));
        of_textures.chain([&self.encoded])
    }
}

/// An image that has been made ready for one use. Its texels are read only when they are wanted.
#[derive(Debug)]
pub(crate) struct BakedTexture {
    pub usage: Usage,
    pub pyramid: Pyramid,
    pub(super) tail: Blob,
    pub(super) tiles: Vec<Blob>,
}

impl BakedTexture {
    pub fn new(mut texels: RgbaImage, usage: Usage, spill: &Spill) -> Result<Self> {
        // Many files give an alpha mode to images that are solid all over.
        if matches!(usage.content, Content::Coverage(_)) && texels.pixels().all(|texel| texel[3] == 255) {
            texels = RgbaImage::from_pixel(1, 1, [255; 4].into());
        }
        let pyramid = Pyramid { size: texels.dimensions().into() };
        let mut levels = mipmaps::mipmaps(texels, usage);
        let tail: Vec<u8> =
            levels.split_off(pyramid.tiled_levels() as usize).into_iter().flat_map(RgbaImage::into_raw).collect();
        let mut stored_tiles = Vec::new();
        for (level, texels) in (0..).zip(levels) {
            let blocks = tiles::BorderedLevel::compress(texels, level, usage);
            let counts = pyramid.tiles_in(level);
            let tile = |number| deflate(&blocks.tile([number % counts.x, number / counts.x].into()), spill);
            stored_tiles.extend((0..counts.element_product()).into_par_iter().map(tile).collect::<Result<Vec<_>>>()?);
        }
        Ok(Self { usage, pyramid, tail: deflate(&tail, spill)?, tiles: stored_tiles })
    }

    /// The RGBA texels of the tail's levels, one level after another.
    pub fn read_tail(&self) -> Result<Vec<u8>> {
        inflate(&self.tail, self.pyramid.tail_bytes())
    }

    /// A tile's BC7 blocks, row by row.
    pub fn read_tile(&self, tile: u32) -> Result<Vec<u8>> {
        inflate(&self.tiles[tile as usize], TILE_BYTES)
    }
}

fn deflate(bytes: &[u8], spill: &Spill) -> Result<Blob> {
    Blob::Memory(zstd::bulk::compress(bytes, ZSTD_LEVEL).expect("zstd can write to memory").into()).shelved(spill)
}

fn inflate(blob: &Blob, length: usize) -> Result<Vec<u8>> {
    let bytes = zstd::bulk::decompress(&blob.read()?, length).ok().filter(|bytes| bytes.len() == length);
    bytes.ok_or_else(|| blob.blame(Damage("a part of a texture does not inflate to its size")))
}
