//! The network: from a batch of tokens to the logits of the token after them.
//!
//! Each operation allocates its output and drops its input. That costs no call of the runtime, and
//! within a capture the graph takes those blocks as its scratch.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use half::{bf16, f16};
use hip_blas::GemmInput;
use hip_blas::prelude::*;
use hip_core::{CompileOptions, HipModule, HipSlice, HipStream, HipView};
use hip_launch::prelude::*;

use crate::config::Config;
use crate::weights::{Float, Layout, converter};

/// The threads in most kernels' blocks.
pub(crate) const BLOCK: usize = 256;

/// The threads in a block that has much to read. A CPU runs them in turn, so more would only cost.
pub(crate) fn wide_block(stream: &HipStream) -> usize {
    if stream.context().platform().is_gpu() { 512 } else { 16 }
}

/// A type that the weights can have on the device.
pub trait Weight: Float + GemmInput<f32> {}

impl Weight for f32 {}
impl Weight for bf16 {}

/// A model on a device.
pub struct Model<T: Weight> {
    pub(crate) config: Config,
    pub(crate) stream: Arc<HipStream>,
    pub(crate) module: Arc<HipModule>,
    blas: HipBlas,
    kernels: Kernels<T>,
    frequencies: HipSlice<f32>,
    /// The ranges below are of this.
    weights: HipSlice<T>,
    embedding: Range<usize>,
    layers: Vec<Layer>,
    final_gain: Range<usize>,
    unembedding: Range<usize>,
    load_time: Duration,
}

struct Layer {
    attention_gain: Range<usize>,
    qkv: Range<usize>,
    output: Range<usize>,
    mlp_gain: Range<usize>,
    gate_and_up: Range<usize>,
    down: Range<usize>,
}

#[allow(clippy::type_complexity, reason = "each is a kernel's signature")]
struct Kernels<T> {
    embed: Kernel<(Out<f32>, In<T>, In<u32>, In<u32>)>,
    rms_norm: Kernel<(Out<T>, In<f32>, In<T>, f32)>,
    rotate_and_cache: Kernel<(Out<f32>, Out<f32>, In<f32>, In<u32>)>,
    attend: Kernel<(Out<T>, In<f32>, In<f32>, In<u32>)>,
    swiglu: Kernel<(Out<T>, In<f32>)>,
}

/// A text so far. It is all on the device, so that every replay of a step is the same graph.
pub(crate) struct Sequence {
    pub(crate) tokens: HipSlice<u32>,
    /// One element: how many of the tokens the caches hold.
    pub(crate) position: HipSlice<u32>,
    /// Each layer's keys and values, with room for all of `tokens`.
    pub(crate) caches: Vec<HipSlice<f32>>,
}

impl<T: Weight> Model<T> {
    pub fn load(stream: &Arc<HipStream>, config: Config, files: &[PathBuf]) -> Result<Self> {
        let Config { vocab_size, hidden_size: hidden, intermediate_size: inner, .. } = config;
        let options = CompileOptions::new()
            .name("kernels.hip")
            .define("Weight", T::NAME)
            .define("BLOCK", BLOCK)
            .define("WIDE_BLOCK", wide_block(stream))
            .define("VOCABULARY", vocab_size)
            .define("HIDDEN", hidden)
            .define("INTERMEDIATE", inner)
            .define("HEADS", config.num_attention_heads)
            .define("KV_HEADS", config.kv_heads())
            .define("HEAD_DIM", config.head_dim())
            .name_expression(converter::<f32>())
            .name_expression(converter::<f16>())
            .name_expression(converter::<bf16>());
        let module = stream.context().compile_with(include_str!("kernels.hip"), &options)?;

        let queries = config.num_attention_heads * config.head_dim();
        let keys = config.kv_heads() * config.head_dim();
        let mut layout = Layout::default();
        let embedding = layout.place("model.", &[("embed_tokens", &[vocab_size, hidden])]);
        let layers = Vec::from_iter((0..config.num_hidden_layers).map(|index| {
            let prefix = format!("model.layers.{index}.");
            let mut place = |tensors: &[(&str, &[usize])]| layout.place(&prefix, tensors);
            Layer {
                attention_gain: place(&[("input_layernorm", &[hidden])]),
                qkv: place(&[
                    ("self_attn.q_proj", &[queries, hidden]),
                    ("self_attn.k_proj", &[keys, hidden]),
                    ("self_attn.v_proj", &[keys, hidden]),
                ]),
                output: place(&[("self_attn.o_proj", &[hidden, queries])]),
                mlp_gain: place(&[("post_attention_layernorm", &[hidden])]),
                gate_and_up: place(&[
                    ("mlp.gate_proj", &[inner, hidden]),
                    ("mlp.up_proj", &[inner, hidden]),
                ]),
                down: place(&[("mlp.down_proj", &[hidden, inner])]),
            }
        }));
        let final_gain = layout.place("model.", &[("norm", &[hidden])]);
        let unembedding = if config.tie_word_embeddings {
            embedding.clone()
        } else {
            layout.place("", &[("lm_head", &[vocab_size, hidden])])
        };

        let frequencies = stream.clone_htod(&config.rope_frequencies()?)?;
        let started = Instant::now();
        let weights = layout.load(stream, &module, files)?;
        Ok(Self {
            load_time: started.elapsed(),
            blas: HipBlas::new(stream.clone())?,
            kernels: Kernels {
                embed: Kernel::load(&module, "embed")?,
                rms_norm: Kernel::load(&module, "rms_norm")?,
                rotate_and_cache: Kernel::load(&module, "rotate_and_cache")?,
                attend: Kernel::load(&module, "attend")?,
                swiglu: Kernel::load(&module, "swiglu")?,
            },
            stream: stream.clone(),
            config,
            module,
            frequencies,
            weights,
            embedding,
            layers,
            final_gain,
            unembedding,
        })
    }

    /// The size of the weights on the device.
    pub fn num_bytes(&self) -> usize {
        self.weights.num_bytes()
    }

    /// How long they took to get there from their files.
    pub fn load_time(&self) -> Duration {
        self.load_time
    }

    /// Caches the sequence's next `count` tokens, and gives the logits of the one after them.
    ///
    /// # Safety
    ///
    /// Whenever the work runs, those tokens must be in the sequence and in the vocabulary.
    pub(crate) unsafe fn forward(
        &self,
        sequence: &mut Sequence,
        count: usize,
    ) -> Result<HipSlice<f32>> {
        let Self { config, stream, kernels, .. } = self;
        let Sequence { tokens, position, caches } = sequence;
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let (heads, head_dim) = (config.num_attention_heads, config.head_dim());
        let qkv_heads = heads + 2 * config.kv_heads();

        // SAFETY: each buffer has the size that its kernel derives from the same configuration, and
        // is written in full before it is read.
        unsafe {
            let mut x = stream.alloc(count * hidden)?;
            let table = self.weights.slice(self.embedding.clone());
            let each_element = grid(hidden.div_ceil(BLOCK), count, BLOCK);
            kernels.embed.launch(stream, each_element, (&mut x, &table, &*tokens, &*position))?;

            for (layer, cache) in self.layers.iter().zip(caches) {
                let mut qkv = self.project(&x.as_view(), &layer.attention_gain, &layer.qkv)?;
                kernels.rotate_and_cache.launch(
                    stream,
                    grid(qkv_heads, count, head_dim / 2),
                    (&mut qkv, &mut *cache, &self.frequencies, &*position),
                )?;
                let mut mixed = stream.alloc(count * heads * head_dim)?;
                kernels.attend.launch(
                    stream,
                    grid(heads, count, wide_block(stream)),
                    (&mut mixed, &qkv, &*cache, &*position),
                )?;
                self.multiply(&mut x, 1.0, &mixed, &layer.output, count)?;

                let gate_and_up =
                    self.project(&x.as_view(), &layer.mlp_gain, &layer.gate_and_up)?;
                let mut gated = stream.alloc(count * inner)?;
                let each_element = grid(inner.div_ceil(BLOCK), count, BLOCK);
                kernels.swiglu.launch(stream, each_element, (&mut gated, &gate_and_up))?;
                self.multiply(&mut x, 1.0, &gated, &layer.down, count)?;
            }
            self.project(&x.slice((count - 1) * hidden..), &self.final_gain, &self.unembedding)
        }
    }

    /// Normalises each row of `x`, and multiplies it by a matrix.
    fn project(
        &self,
        x: &HipView<f32>,
        gain: &Range<usize>,
        matrix: &Range<usize>,
    ) -> Result<HipSlice<f32>> {
        let (stream, hidden) = (&self.stream, self.config.hidden_size);
        let (rows, gain) = (x.len() / hidden, self.weights.slice(gain.clone()));
        // SAFETY: the kernel writes all of `normal` from as much of `x`, and the product all of `y`.
        unsafe {
            let mut normal = stream.alloc(rows * hidden)?;
            let arguments = (&mut normal, x, &gain, self.config.rms_norm_eps);
            self.kernels.rms_norm.launch(stream, grid(1, rows, BLOCK), arguments)?;
            let mut y = stream.alloc(rows * matrix.len() / hidden)?;
            self.multiply(&mut y, 0.0, &normal, matrix, rows)?;
            Ok(y)
        }
    }

    /// `y = beta * y + x * matrixᵀ`, where `x` and `y` have this many rows.
    fn multiply(
        &self,
        y: &mut HipSlice<f32>,
        beta: f64,
        x: &HipSlice<T>,
        matrix: &Range<usize>,
        rows: usize,
    ) -> Result<()> {
        let (inputs, outputs) = (x.len() / rows, y.len() / rows);
        let matrix = self.weights.slice(matrix.clone());
        Ok(self.blas.matmul(
            Matrix::new(x, rows, inputs),
            Matrix::new(&matrix, outputs, inputs).t(),
            Matrix::new(y, rows, outputs),
            &MatmulOptions::new().beta(beta),
        )?)
    }
}

/// A launch of `blocks` blocks for each of `tokens` tokens.
pub(crate) fn grid(blocks: usize, tokens: usize, threads: usize) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks as u32, tokens as u32, 1),
        block_dim: (threads as u32, 1, 1),
        shared_mem_bytes: 0,
    }
}
