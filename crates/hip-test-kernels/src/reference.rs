//! What each kernel should compute. Sums are taken in `f64`.

/// The same `len` numbers from -1 to 1 for each seed. Each is exact in 16-bit floats of either format.
pub fn numbers(len: usize, seed: u32) -> Vec<f32> {
    let scramble =
        |at: usize| (at as u32 ^ seed.rotate_left(13)).wrapping_add(seed).wrapping_mul(0x9e37_79b9);
    (0..len).map(|at| f32::from((scramble(at) >> 24) as i8) / 128.0).collect()
}

/// `y + a * x`.
pub fn saxpy(y: &[f32], x: &[f32], a: f32) -> Vec<f32> {
    y.iter().zip(x).map(|(y, x)| y + a * x).collect()
}

/// Folds `src` and `key` into `dst`, so that the result shows the order of several such steps.
pub fn mix(dst: &mut [u32], src: &[u32], key: u32) {
    dst.iter_mut()
        .zip(src)
        .for_each(|(dst, src)| *dst = dst.wrapping_mul(3).wrapping_add(src ^ key));
}

/// How often each byte occurs.
pub fn histogram(bytes: &[u8]) -> [u64; 256] {
    let mut counts = [0; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}

/// The sum.
pub fn sum(values: &[f32]) -> f32 {
    values.iter().copied().map(f64::from).sum::<f64>() as f32
}

/// The running totals within each run of `block` values.
pub fn scan(values: &[u32], block: usize) -> Vec<u32> {
    let totals =
        |run: &[u32]| (1..=run.len()).map(|end| run[..end].iter().sum()).collect::<Vec<_>>();
    values.chunks(block).flat_map(totals).collect()
}

/// The product of row-major matrices, where `a` has `k` columns and `b` has `k` rows.
pub fn matmul(a: &[f32], b: &[f32], k: usize) -> Vec<f32> {
    let columns = transpose(b, b.len() / k);
    let dot = |row: &[f32], column: &[f32]| {
        row.iter().zip(column).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum::<f64>() as f32
    };
    a.chunks(k).flat_map(|row| columns.chunks(k).map(move |column| dot(row, column))).collect()
}

/// The transpose of a row-major matrix.
pub fn transpose(matrix: &[f32], width: usize) -> Vec<f32> {
    (0..width).flat_map(|column| matrix[column..].iter().step_by(width).copied()).collect()
}

/// The softmax of each row.
pub fn softmax(matrix: &[f32], width: usize) -> Vec<f32> {
    let normalise = |row: &[f32]| {
        let raised: Vec<_> = row.iter().map(|value| value.exp()).collect();
        let total = sum(&raised);
        raised.into_iter().map(move |value| value / total)
    };
    matrix.chunks(width).flat_map(normalise).collect()
}

/// Each row moved to a mean of 0 and a variance of 1.
pub fn layer_norm(matrix: &[f32], width: usize, epsilon: f32) -> Vec<f32> {
    let normalise = |row: &[f32]| {
        let mean = sum(row) / width as f32;
        let centred: Vec<_> = row.iter().map(|value| value - mean).collect();
        let variance = centred.iter().map(|value| value * value).sum::<f32>() / width as f32;
        centred.into_iter().map(move |value| value / (variance + epsilon).sqrt())
    };
    matrix.chunks(width).flat_map(normalise).collect()
}

/// One step of heat diffusion. The border keeps its values.
pub fn stencil(field: &[f32], width: usize, rate: f32) -> Vec<f32> {
    let step = |at: usize| {
        let is_inside =
            at >= width && at + width < field.len() && (1..width - 1).contains(&(at % width));
        let flow = || {
            field[at - 1] + field[at + 1] + field[at - width] + field[at + width] - 4.0 * field[at]
        };
        if is_inside { field[at] + rate * flow() } else { field[at] }
    };
    (0..field.len()).map(step).collect()
}

/// Each RGBA pixel as the mean of the 7 × 7 around it, with the edges extended.
pub fn blur(pixels: &[[u8; 4]], width: usize) -> Vec<[u8; 4]> {
    let near =
        |at: usize, len: usize| (-3..=3).map(move |by| at.saturating_add_signed(by).min(len - 1));
    let mean = |at: usize, channel: usize| {
        let window = near(at / width, pixels.len() / width)
            .flat_map(|y| near(at % width, width).map(move |x| y * width + x));
        (window.map(|at| u32::from(pixels[at][channel])).sum::<u32>() / 49) as u8
    };
    (0..pixels.len()).map(|at| std::array::from_fn(|channel| mean(at, channel))).collect()
}
