//! Tells how a cloud's shards lie, which decides the model that its splats get and the error that they have.

use super::{
    cloud::Ball,
    flat::FlatSample,
    grille::{GRILLE_ERROR_A_CELL, GrilleFit},
    paving::{Bevels, is_paved},
    rays::RayWindow,
    sheet::SHEET_ERROR_A_CELL,
};

/// How most of a cloud's shards lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    AtRandom,
    Grille,
    /// In one surface, much of which they tile with flat faces.
    Sheet,
}

impl Arrangement {
    /// The error in which the grid's ripple does not show. Shards that lie at random hide it.
    pub fn ripple_a_cell(self) -> f32 {
        match self {
            Self::AtRandom => 0.0,
            Self::Grille => GRILLE_ERROR_A_CELL,
            Self::Sheet => SHEET_ERROR_A_CELL,
        }
    }
}

/// Gives the balls that lie in one surface a paving's bevels, or else makes a grille of them.
pub(super) fn correct<'a>(balls: &mut [&mut Ball], cell: f32, window: impl Fn(&Ball) -> RayWindow<'a>) -> Arrangement {
    let Some(sample) = FlatSample::new(balls, cell, window) else { return Arrangement::AtRandom };
    if is_paved(&sample) {
        if let Some(bevels) = Bevels::find(&sample) {
            bevels.apply(balls, cell);
        }
        return Arrangement::Sheet;
    }
    let fit = GrilleFit::new(&sample, balls);
    fit.apply(&sample, balls, cell);
    if fit.is_orderly { Arrangement::Grille } else { Arrangement::AtRandom }
}
