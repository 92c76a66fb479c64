//! Affine transforms, and their parts as a document has them.

use resvg::usvg::Transform;

use crate::{
    kiwi::Value,
    props::{Props, tidy},
};

/// `[a, b, c, d, e, f]`, in the order of SVG and canvas.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Matrix(pub [f64; 6]);

/// Applied from last to first.
pub(crate) struct Parts {
    pub offset: [f64; 2],
    pub rotation: f64,
    pub skew: f64,
    pub mirrored: bool,
    pub scale: [f64; 2],
}

/// Below this, a length or an area is rounding noise.
const NOISE: f64 = 1e-12;

impl Matrix {
    pub const IDENTITY: Matrix = Matrix([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    pub fn of(value: Value<'_>) -> Option<Matrix> {
        value.floats(["m00", "m10", "m01", "m11", "m02", "m12"]).map(Matrix)
    }

    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [a, b, c, d, e, f] = self.0;
        [a * x + c * y + e, b * x + d * y + f]
    }

    pub fn inverse(self) -> Option<Matrix> {
        let [a, b, c, d, e, f] = self.0;
        let area = a * d - b * c;
        (area.abs() > NOISE)
            .then(|| Matrix([d, -b, -c, a, c * f - d * e, b * e - a * f].map(|part| part / area)))
    }

    pub fn parts(self) -> Parts {
        let [a, b, c, d, e, f] = self.0;
        let angle = b.atan2(a);
        // The y axis, with the rotation taken off.
        let (along, across) = (c * angle.cos() + d * angle.sin(), d * angle.cos() - c * angle.sin());
        let near_one = |scale: f64| if (scale - 1.0).abs() < 1e-4 { 1.0 } else { scale };
        Parts {
            offset: [e, f],
            rotation: angle.to_degrees(),
            skew: if across.abs() > NOISE { (along / across).atan().to_degrees() } else { 0.0 },
            mirrored: across < 0.0,
            scale: [a.hypot(b), across.abs()].map(near_one),
        }
    }
}

impl From<Transform> for Matrix {
    fn from(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> Matrix {
        Matrix([sx, ky, kx, sy, tx, ty].map(f64::from))
    }
}

impl Parts {
    /// A document has no scale, so that goes into the size. Geometry follows the size, but children do not.
    pub fn place(&self, props: &mut Props, size: [f64; 2]) {
        props.set("x", tidy(self.offset[0]));
        props.set("y", tidy(self.offset[1]));
        props.set("width", tidy(size[0] * self.scale[0]));
        props.set("height", tidy(size[1] * self.scale[1]));
        props.set("rotation", tidy(self.rotation));
        props.set("skew", tidy(self.skew));
        props.set("mirrored", self.mirrored);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_move_a_point_as_the_matrix_does() {
        for numbers in [
            [0.0, 1.0, -1.0, 0.0, 5.0, 6.0],
            [-1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            [0.6, -0.8, 2.0, -3.0, 1.0, 2.0],
        ] {
            let Parts { offset, rotation, skew, mirrored, scale } = Matrix(numbers).parts();
            let y = 7.0 * scale[1] * if mirrored { -1.0 } else { 1.0 };
            let x = 3.0 * scale[0] + y * skew.to_radians().tan();
            let (sin, cos) = rotation.to_radians().sin_cos();
            let moved = [x * cos - y * sin + offset[0], x * sin + y * cos + offset[1]];
            let [x, y] = Matrix(numbers).inverse().unwrap().apply(moved);
            assert!((x - 3.0).abs() < 1e-9 && (y - 7.0).abs() < 1e-9, "{numbers:?} gives {x}, {y}");
        }
    }
}
