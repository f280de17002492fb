//! How much a transform can enlarge things.

use glam::{DMat3, DVec3};

/// Bounds on the square of the stretch that agree to this share are as good as its value.
const CLOSE_ENOUGH: f64 = 1e-6;

/// The most that `matrix` stretches any length. Its longest column is less than that under shear.
#[inline]
pub(crate) fn largest_singular_value(matrix: DMat3) -> f64 {
    // It is the square root of the largest eigenvalue of the symmetric MᵀM. That is at least the largest entry of the
    // diagonal, and at most the largest sum of a row's magnitudes (Gershgorin). Without shear the two meet.
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let diagonal = DVec3::new(x.dot(x), y.dot(y), z.dot(z));
    let [xy, yz, zx] = [x.dot(y).abs(), y.dot(z).abs(), z.dot(x).abs()];
    let ceiling = (diagonal + DVec3::new(xy + zx, xy + yz, yz + zx)).max_element();
    if ceiling <= diagonal.max_element() * (1.0 + CLOSE_ENOUGH) {
        return ceiling.sqrt();
    }
    largest_eigenvalue(matrix.transpose() * matrix).sqrt()
}

/// Of a symmetric matrix, by the trigonometric solution of its cubic.
fn largest_eigenvalue(symmetric: DMat3) -> f64 {
    let mean = (symmetric.x_axis.x + symmetric.y_axis.y + symmetric.z_axis.z) / 3.0;
    let rest = symmetric - DMat3::from_diagonal(DVec3::splat(mean));
    let spread = (rest.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>() / 6.0).sqrt();
    if spread == 0.0 {
        return mean;
    }
    mean + 2.0 * spread * (((rest / spread).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0).cos()
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn the_scale_is_the_largest_stretch() {
        let mut random = fastrand::Rng::with_seed(1);
        for stretches in [[1.0, 1.0, 1.0], [-2.0, 2.0, 1.0], [100.0, 1.0, 0.01], [3.0, 0.0, 0.0], [0.0; 3]].repeat(20) {
            let mut turn = || DMat3::from_quat(DQuat::from_array([(); 4].map(|()| random.f64() - 0.5)).normalize());
            let sheared = turn() * DMat3::from_diagonal(stretches.into()) * turn();
            let largest = DVec3::from(stretches).abs().max_element();
            assert!((largest_singular_value(sheared) - largest).abs() <= largest * 1e-7, "{stretches:?}");
        }
    }

    #[test]
    fn a_slight_shear_is_not_underestimated() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let unevenness = 0.1_f64.powi(random.i32(3..12));
            let stretches = DVec3::from([(); 3].map(|()| 1.0 + unevenness * random.f64())) * (0.01 + random.f64());
            let mut turn = || DMat3::from_quat(DQuat::from_array([(); 4].map(|()| random.f64() - 0.5)).normalize());
            let sheared = turn() * DMat3::from_diagonal(stretches) * turn();
            let ratio = largest_singular_value(sheared) / stretches.max_element();
            assert!((1.0 - 1e-10..1.0 + 1e-6).contains(&ratio), "{stretches}: {ratio}");
        }
    }
}
