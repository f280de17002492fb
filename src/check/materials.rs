//! Textures, masks and blending against the reference.

use glam::{Affine2, DAffine3, DVec2, UVec2, Vec2, Vec3, Vec4};

use super::{
    Checked, Rig,
    compare::{self, CLIPPING},
    film::Film,
    ray::Intersection,
    reference::CpuReference,
    rig::During,
    scenes::{face_pixels, spanning},
    shapes::{self, Prop, ROCK, SIEVE, noise, texture},
    stage::{Stage, at, settings},
    texels::{self, Encoding},
};
use crate::{
    Settings,
    model::{Alpha, Filter, Material, Sampler, Texture, Wrap},
    render::{Hardware, Raster, Show},
};

cases!("materials":
    uvs_transforms_wraps_and_vertex_colours,
    maps_that_lie_differently_share_no_lookup,
    the_mip_level_follows_the_footprint,
    stripes_survive_a_slant,
    a_sampler_without_mipmaps_reads_the_full_image,
    an_unlit_texture_keeps_its_bytes,
    masks_in_every_rasterizer,
    masks_hide_only_what_they_cover,
    blending_converges_on_coverage,
);

fn with_base_color(texture: Texture) -> Material {
    Material { base_color: Vec4::ONE, base_color_texture: Some(texture), metallic: 1.0, ..Material::default() }
}

/// Six slanted panels of two triangles, where interpolating on the screen would be far off.
fn uvs_transforms_wraps_and_vertex_colours(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { size: UVec2::new(241, 161), gbuffer: true, ..settings() })?;
    let mut mesh = shapes::square(1);
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| Vec2::new(0.9 - 0.7 * uv.y, 0.2 + 0.6 * uv.x)).collect();
    let tiled = |wrap, filter| Texture {
        transform: Affine2::from_scale_angle_translation(Vec2::new(2.4, 2.0), 0.3, Vec2::new(-0.5, -0.8)),
        sampler: Sampler { wrap, ..texture(filter).sampler },
        ..texture(filter)
    };
    let textures = [
        texture(Filter::Linear),
        Texture { uv_set: 1, ..texture(Filter::Linear) },
        tiled([Wrap::Repeat, Wrap::Mirror], Filter::Linear),
        tiled([Wrap::Mirror, Wrap::Clamp], Filter::Nearest),
        tiled([Wrap::Clamp, Wrap::Repeat], Filter::Linear),
        texture(Filter::Nearest),
    ];
    for (index, texture) in (0..).zip(textures) {
        let mut material = with_base_color(texture);
        if index == 5 {
            mesh.colors = noise(2).pixels().map(|color| color.0).collect();
            material.base_color = Vec4::new(0.9, 0.6, 1.0, 1.0);
        }
        let place = at([f64::from(index % 3 - 1) * 1.2, f64::from(index / 3) * 1.2 - 0.6, -3.6], [0.6, 0.5, 1.0]);
        let slant = DAffine3::from_rotation_y(if index % 3 == 0 { 0.6 } else { -0.6 });
        stage.place(&Prop::new(mesh.clone(), material, &[noise(4)]), place * slant)?;
    }
    stage.expect_still(compare::ROUNDING)?.expect_covered(0.4)?;
    let got = stage.renderer.read_base_color()?;
    compare::surfaces(&got, &stage.reference(), 0.01, |point| texels::base_color(point, 0.0).with_w(1.0))
}

/// A map that lies like the one before it is spared a part of its lookup. So metalness, which is read after the base
/// colour, must be the same with and without a base colour map that differs from its own in any one way.
fn maps_that_lie_differently_share_no_lookup(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { gbuffer: true, ..settings() })?;
    let mut mesh = shapes::square(1);
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
    let plain = texture(Filter::Linear);
    let mut metalness_beside = |base_color_texture| -> Checked<_> {
        let material =
            Material { base_color_texture, metallic_roughness_texture: Some(plain), ..with_base_color(plain) };
        stage.clear()?;
        stage.place(&Prop::new(mesh.clone(), material, &[noise(128), noise(4)]), at([0.0, 0.0, -3.0], [1.0; 3]))?;
        stage.still()?.expect_covered(0.1)?;
        Ok(stage.renderer.read_base_color()?.map(|color| Vec4::splat(color.w)))
    };
    let alone = metalness_beside(None)?;
    for (difference, base_color) in [
        ("nothing", plain),
        ("its UV set", Texture { uv_set: 1, ..plain }),
        ("its offset", Texture { transform: Affine2::from_translation(Vec2::splat(0.3)), ..plain }),
        ("its scale", Texture { transform: Affine2::from_scale(Vec2::splat(2.0)), ..plain }),
        ("its size", Texture { image: 1, ..plain }),
        ("its filter", texture(Filter::Nearest)),
    ] {
        compare::same_values(&metalness_beside(Some(base_color))?, &alone)
            .during(format!("differing in {difference}"))?;
    }
    Ok(())
}

/// Devices may approximate the level, so this asks only that the right one fits far better than its neighbours.
fn the_mip_level_follows_the_footprint(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { size: UVec2::new(96, 64), gbuffer: true, ..settings() })?;
    // Anisotropic filtering is each device's own, and is off where a filter is `Nearest`.
    for (name, filter, slant) in [("facing", Filter::Linear, 0.0), ("slanted", Filter::Nearest, -0.9)] {
        for distance in [2.6, 5.2] {
            stage.clear()?;
            let prop = Prop::new(shapes::square(1), with_base_color(texture(filter)), &[noise(128)]);
            stage.place(&prop, at([0.01, 0.02, -distance], [1.0; 3]) * DAffine3::from_rotation_x(slant))?;
            stage.expect_still(compare::ROUNDING)?;
            let got = stage.renderer.read_base_color()?;
            let reference = stage.reference();
            let points = reference.draw(DVec2::ZERO);
            let wanted = [-1.0, 0.0, 1.0].map(|bias| {
                let color = |point| texels::base_color(&point, level_at(&reference, &point, &texture(filter)) + bias);
                points.map(|point| point.map_or(Vec4::ZERO, |point| color(point).as_vec4().with_w(1.0)))
            });
            let [finer, right, coarser] = wanted.each_ref().map(|wanted| {
                let pairs = wanted.values.iter().zip(&got.values).filter(|(wanted, _)| wanted.w > 0.0);
                let misfits = pairs.map(|(wanted, got)| wanted.truncate().distance(got.truncate()));
                misfits.clone().sum::<f32>() / misfits.count() as f32
            });
            let fits = holds!(
                right < 0.6 * finer.min(coarser),
                "{name} at {distance}: off by {right:.4}; from a finer level by {finer:.4}, a coarser by {coarser:.4}"
            );
            compare::illustrated(fits, &got, &wanted[1], 0.05)?;
        }
    }
    Ok(())
}

/// The stripes run away from the eye. The level that the longer side of a footprint asks for has none of them left.
fn stripes_survive_a_slant(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { size: UVec2::new(96, 64), gbuffer: true, ..settings() })?;
    let stripes = image::RgbaImage::from_fn(128, 128, |x, _| image::Rgba([if x / 4 % 2 == 0 { 0 } else { 255 }; 4]));
    let prop = Prop::new(shapes::square(1), with_base_color(texture(Filter::Linear)), &[stripes]);
    stage.place(&prop, at([0.0, 0.0, -2.6], [1.0; 3]) * DAffine3::from_rotation_x(-1.3))?;
    stage.expect_still(compare::ROUNDING)?;
    let got = stage.renderer.read_base_color()?;
    let contrast = (28..68).map(|x| (got.at(x, 32).x - 0.5).abs() * 2.0).sum::<f32>() / 40.0;
    let sharp = |point: Intersection| texels::base_color(&point, 0.0).as_vec4().with_w(1.0);
    let wanted = stage.reference().draw(DVec2::ZERO).map(|point| point.map_or(Vec4::ZERO, sharp));
    compare::illustrated(holds!(contrast > 0.4, "only {contrast:.2} of the contrast is left"), &got, &wanted, 0.3)
}

/// Each pixel spans 3x3 texels, and its centre is that of the middle one.
fn a_sampler_without_mipmaps_reads_the_full_image(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { gbuffer: true, ..settings() })?;
    face_pixels(&mut stage, UVec2::splat(16))?;
    let image = noise(48);
    for minify in [Filter::Nearest, Filter::Linear] {
        let sampler = Sampler { magnify: Filter::Nearest, minify, has_mipmaps: false, ..Sampler::default() };
        let material = with_base_color(Texture { sampler, ..texture(minify) });
        let prop = Prop::new(shapes::square(1), material, std::slice::from_ref(&image));
        stage.clear()?;
        stage.place(&prop, spanning([0.0; 2], [16.0; 2], 0.0))?;
        stage.still()?;
        let middles = (0..256).map(|index| Encoding::Srgb.decode(image[(index % 16 * 3 + 1, index / 16 * 3 + 1)].0));
        let wanted =
            crate::Pixels { size: UVec2::splat(16), values: middles.map(|it| it.as_vec4().with_w(1.0)).collect() };
        compare::within(&stage.renderer.read_base_color()?, &wanted, 0.02).during(format!("{minify:?}"))?;
    }
    Ok(())
}

/// From the longer of the steps in texels that a pixel makes along each axis.
fn level_at(reference: &CpuReference, point: &Intersection, texture: &Texture) -> f64 {
    const STEP: f64 = 1e-3;
    let place = reference.project(point.position());
    let side = point.triangle.prop.images[0].width();
    let moved = DVec2::AXES.map(|axis| point.triangle.meet(reference.ray(place + axis * STEP)));
    let [across, down] = moved.map(|moved| texels::uv(&moved, texture).distance(texels::uv(point, texture)));
    (across.max(down) / STEP * f64::from(side)).log2()
}

/// Decoding sRGB, shading, tone mapping and encoding again leave all but the brightest colours alone.
fn an_unlit_texture_keeps_its_bytes(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { show: Some(Show::Shaded), ..settings() })?;
    face_pixels(&mut stage, UVec2::splat(32))?;
    let mut image = noise(32);
    image.iter_mut().for_each(|byte| *byte %= 210);
    let material = Material { unlit: true, ..with_base_color(texture(Filter::Nearest)) };
    stage.place(
        &Prop::new(shapes::square(1), material, std::slice::from_ref(&image)),
        spanning([0.0; 2], [32.0; 2], 0.0),
    )?;
    stage.still()?;
    let [got, wanted] = [stage.renderer.read_picture()?, image]
        .map(|image| crate::Pixels { size: UVec2::splat(32), values: image.pixels().map(|texel| texel.0).collect() });
    let opaque = |[red, green, blue, _]: [u8; 4]| [red, green, blue, 255];
    compare::within(&got.map(opaque), &wanted.map(opaque), 1.0)?;
    let linear = wanted.map(|bytes| Encoding::Srgb.decode(opaque(bytes)).as_vec4());
    compare::within(&stage.renderer.read_color()?, &linear, 0.005).during("in linear light")
}

/// Large and small masked triangles overlap each other and a rock.
fn sieves(stage: &mut Stage) -> Checked {
    stage.place(&SIEVE, at([-0.5, 0.0, -3.5], [1.0; 3]) * DAffine3::from_rotation_y(0.5))?;
    stage.place(&shapes::sieve(24), at([0.7, 0.1, -4.4], [1.2; 3]) * DAffine3::from_rotation_y(2.8))?;
    stage.place(&ROCK, at([0.0, 0.0, -7.0], [1.0; 3])).map(drop)
}

fn masks_in_every_rasterizer(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    sieves(&mut stage)?;
    let in_hardware = [Hardware::Task, Hardware::Mesh, Hardware::Vertex].map(|feed| (Raster::Hardware, feed));
    for (raster, hardware) in
        [(Raster::Software, Hardware::Task), (Raster::Auto, Hardware::Task)].into_iter().chain(in_hardware)
    {
        stage.change(|settings| (settings.raster, settings.hardware) = (raster, hardware))?;
        stage.expect_still(CLIPPING).during(format!("{raster:?}, {hardware:?}"))?.expect_covered(0.2)?;
    }
    Ok(())
}

fn masks_hide_only_what_they_cover(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    sieves(&mut stage)?;
    let film = Film::new(&mut stage, 4, |stage, frame| {
        stage.camera.eye.x = 0.2 * frame as f64;
        Ok(())
    })?;
    film.replay_each_occlusion(&mut stage)
}

/// White layers before nothing: a pixel's share of covered samples is `1 - (1 - alpha)` to the number of layers.
fn blending_converges_on_coverage(rig: &Rig) -> Checked {
    const SAMPLES: u32 = 128;
    let mut stage = Stage::new(rig, Settings { show: Some(Show::Depth), ..settings() })?;
    face_pixels(&mut stage, UVec2::splat(12))?;
    let sheet = shapes::soup([[Vec3::new(-2.0, -2.0, 0.0), Vec3::new(40.0, -2.0, 0.0), Vec3::new(-2.0, 40.0, 0.0)]]);
    let material = Material { alpha: Alpha::Blend, base_color: Vec4::new(1.0, 1.0, 1.0, 0.45), ..Material::default() };
    let glass = Prop::new(sheet, material, &[]);
    // One layer's thresholds are spread evenly. Two may be as far off as 4 standard deviations of random ones.
    for (layers, raster, tolerance) in
        [(1, Raster::Software, 0.03), (1, Raster::Hardware, 0.03), (2, Raster::Auto, 0.16)]
    {
        stage.clear()?;
        stage.change(|settings| settings.raster = raster)?;
        (0..layers).try_for_each(|layer| stage.place(&glass, at([0.0, 0.0, layer.into()], [1.0; 3])).map(drop))?;
        stage.renderer.settle(&stage.camera)?;
        stage.renderer.render_still(&stage.camera, SAMPLES)?;
        let wanted = 1.0 - 0.55f32.powi(layers);
        let covered = stage.renderer.read_color()?.map(|color| color.w);
        compare::within(&covered, &covered.map(|_| wanted), tolerance)
            .during(format!("{layers} layers, {raster:?}"))?;
    }
    Ok(())
}
