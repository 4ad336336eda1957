//! Products of different shapes in one call.
//!
//! Each group is a call of `matmul`. Where the library can run many small ones as one kernel, it gets a
//! table of their addresses instead.

use std::sync::{Arc, Mutex};

use hip_core::{Access, DevicePtr, DevicePtrMut, HipSlice, Result};
use hip_library::lock;
use num_complex::Complex64;

use super::options::Steps;
use super::{Argument, MatmulOptions, Matrix, gemm_suffices, in_place, product_of};
use crate::backend::GemmGrouped;
use crate::check::Buffer;
use crate::element::{Element, Kind, MatmulInput};
use crate::handle::HipBlas;
use crate::problem::Operation;

/// With fewer groups, or more multiplications in one, a kernel for each group is faster.
const MIN_GROUPS: usize = 2;
const MAX_MULTIPLICATIONS: usize = 1 << 31;
/// The most products in a table of addresses. Larger batches fill the device by themselves.
const MAX_MATRICES: usize = 65_535;
/// What cuBLAS's kernels need of an address that they read from a table.
const ALIGNMENT: usize = 16;

/// The last table of addresses. A loop then uploads it only once.
#[derive(Default)]
pub(crate) struct LastTable(Mutex<Option<Arc<Table>>>);

struct Table {
    addresses: Vec<u64>,
    on_device: HipSlice<u64>,
}

/// Plain products whose matrices are all of one real type.
#[cfg_attr(not(feature = "nvidia"), expect(dead_code))]
pub(crate) struct Groups {
    pub(crate) kind: Kind,
    pub(crate) factors: [Complex64; 2],
    /// Nine lists with a number for each group: whether `a` and `b` are transposed, `m`, `n`, `k`, the batch,
    /// and the three leading dimensions.
    pub(crate) numbers: Vec<i32>,
    /// The address of each matrix of each `a`, then those of `b`, and then those of `c`.
    pub(crate) addresses: Vec<u64>,
}

impl HipBlas {
    /// [`matmul`](Self::matmul) for each `(a, b, c)` of `groups`, whose shapes and batches can differ,
    /// as the experts of a mixture's do.
    ///
    /// ```
    /// use hip_blas::prelude::*;
    ///
    /// let stream = hip_core::HipContext::new(0)?.default_stream();
    /// let blas = HipBlas::new(stream.clone())?;
    /// let x = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0])?;
    /// let (mut dot, mut square) = (stream.alloc_zeros::<f32>(1)?, stream.alloc_zeros::<f32>(4)?);
    /// let groups = [
    ///     (Matrix::new(&x, 1, 4), Matrix::new(&x, 4, 1), Matrix::new(&mut dot, 1, 1)),
    ///     (Matrix::new(&x, 2, 2), Matrix::new(&x, 2, 2), Matrix::new(&mut square, 2, 2)),
    /// ];
    /// blas.matmul_grouped(groups, &MatmulOptions::new())?;
    /// assert_eq!(stream.clone_dtoh(&dot)?, [30.0]);
    /// assert_eq!(stream.clone_dtoh(&square)?, [7.0, 10.0, 15.0, 22.0]);
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`matmul`](Self::matmul), with the group's index, and if one group's output overlaps
    /// another's buffers. All groups are checked before any runs.
    #[doc(alias = "gemm_grouped", alias = "GroupedGemm")]
    pub fn matmul_grouped<'a, A, B, Out, OfA, OfB, OfC>(
        &self,
        groups: impl IntoIterator<Item = (Matrix<&'a OfA>, Matrix<&'a OfB>, Matrix<&'a mut OfC>)>,
        options: &MatmulOptions<'_, Out>,
    ) -> Result<()>
    where
        A: MatmulInput<B, Out>,
        B: Element,
        Out: Element,
        OfA: DevicePtr<A> + 'a,
        OfB: DevicePtr<B> + 'a,
        OfC: DevicePtrMut<Out> + 'a,
    {
        let arguments = groups.into_iter().map(|(a, b, c)| {
            [
                Matrix { buffer: Buffer::read("a", a.buffer), layout: a.layout },
                Matrix { buffer: Buffer::read("b", b.buffer), layout: b.layout },
                Matrix { buffer: Buffer::written("c", c.buffer), layout: c.layout },
            ]
        });
        let outcome = self.any_grouped(&Vec::from_iter(arguments), &options.steps);
        outcome.map_err(|error| error.context("matmul_grouped"))
    }

    fn any_grouped(&self, groups: &[[Argument<'_>; 3]], steps: &Steps<'_>) -> Result<()> {
        for (index, &group) in groups.iter().enumerate() {
            self.check_matmul(group, steps)
                .map_err(|error| error.context(format_args!("group {index}")))?;
        }
        check_outputs_apart(groups)?;
        if let Some(gemm_grouped) = self.inner.extras.gemm_grouped
            && let Some((products, accesses)) = self.for_one_kernel(groups, steps)
        {
            return self.call_gemm_grouped(gemm_grouped, &products, accesses);
        }
        groups.iter().try_for_each(|&group| self.any_matmul(group, steps))
    }

    /// The groups as plain products with their accesses, if one kernel can run them, and would be faster.
    fn for_one_kernel<'a>(
        &self,
        groups: &[[Argument<'a>; 3]],
        steps: &Steps<'_>,
    ) -> Option<(Groups, Vec<Access<'a>>)> {
        let [input, _, output] = groups.first()?.map(|it| it.buffer.kind);
        let takes_types =
            input == output && matches!(input, Kind::F16 | Kind::Bf16 | Kind::F32 | Kind::F64);
        // The library copies the groups' sizes from the host's memory, which a replay would not find.
        if !takes_types || !gemm_suffices(input, output, steps) || self.stream().is_capturing() {
            return None;
        }
        let with_elements = groups.iter().filter(|[_, _, c]| !c.layout.is_empty());
        let count = with_elements.clone().count();
        let matrices: usize = with_elements.clone().map(|[_, _, c]| c.layout.batch).sum();
        if count < MIN_GROUPS || matrices > MAX_MATRICES {
            return None;
        }
        let (mut numbers, mut addresses) = (vec![0; 9 * count], vec![0; 3 * matrices]);
        let (mut accesses, mut first_matrix) = (Vec::with_capacity(3 * count + 1), 0);
        for (index, [a, b, c]) in with_elements.enumerate() {
            let operands = [
                in_place(*a, Operation::T)?,
                in_place(*b, Operation::N)?,
                in_place(*c, Operation::T)?,
            ];
            let it = &product_of(operands, a.layout.cols, c.layout, steps);
            let size = it.sizes().into_iter().fold(1, usize::saturating_mul);
            if !(1..=MAX_MULTIPLICATIONS).contains(&size) || !self.inner.rules.limits.allow(it) {
                return None;
            }
            for (which, operand) in [&it.a, &it.b, &it.c].into_iter().enumerate() {
                let start = operand.buffer.ptr().expose_provenance();
                let stride = operand.stride as usize * input.size();
                if !(start | stride).is_multiple_of(ALIGNMENT) {
                    return None;
                }
                for member in 0..it.batch as usize {
                    addresses[which * matrices + first_matrix + member] =
                        (start + member * stride) as u64;
                }
            }
            first_matrix += it.batch as usize;
            let [turns_a, turns_b] = [&it.a, &it.b].map(|it| (it.operation != Operation::N).into());
            let own = [turns_a, turns_b, it.m, it.n, it.k, it.batch, it.a.ld, it.b.ld, it.c.ld];
            own.iter().zip(0..).for_each(|(&number, list)| numbers[list * count + index] = number);
            accesses.extend([it.a.buffer.access, it.b.buffer.access, it.output_access()]);
        }
        let factors = [steps.alpha.into(), steps.beta.into()];
        Some((Groups { kind: input, factors, numbers, addresses }, accesses))
    }

    fn call_gemm_grouped(
        &self,
        gemm_grouped: GemmGrouped,
        groups: &Groups,
        accesses: Vec<Access<'_>>,
    ) -> Result<()> {
        let last = lock(&self.inner.last_table.0).clone();
        let table = match last.filter(|last| last.addresses == groups.addresses) {
            Some(table) => table,
            None => {
                let on_device = self.stream().clone_htod(&groups.addresses)?;
                let table = Arc::new(Table { addresses: groups.addresses.clone(), on_device });
                let _dropped_after_the_lock =
                    lock(&self.inner.last_table.0).replace(Arc::clone(&table));
                table
            }
        };
        let (table, mut accesses) = (table.on_device.read_access(), accesses);
        accesses.push(table);
        // SAFETY: the table lists the matrices of checked products, whose outputs are apart, and all are declared.
        self.call_extra("gemm_grouped", accesses, |handle| unsafe {
            gemm_grouped(handle, groups, table.ptr().cast())
        })
    }
}

/// Checks that no group's output shares a byte with another group's buffers.
fn check_outputs_apart(groups: &[[Argument<'_>; 3]]) -> Result<()> {
    let start = |buffer: &Buffer<'_>| buffer.ptr().addr();
    let is_used = |buffer: &&Buffer<'_>| buffer.access.num_bytes() > 0;
    let mut outputs = Vec::<&Buffer<'_>>::with_capacity(groups.len());
    outputs.extend(groups.iter().map(|[_, _, c]| &c.buffer).filter(is_used));
    outputs.sort_unstable_by_key(|it| start(it));
    outputs.windows(2).try_for_each(|pair| pair[0].check_apart(pair[1]))?;
    // Of the outputs that start before an input ends, only the last can reach into it.
    groups.iter().flat_map(|[a, b, _]| [&a.buffer, &b.buffer]).try_for_each(|input| {
        let before =
            outputs.partition_point(|it| start(it) < start(input) + input.access.num_bytes());
        outputs[..before].last().map_or(Ok(()), |output| output.check_apart(input))
    })
}
