"""Compares the llm program with the transformers library, on a GPU if PyTorch has one.

compare.py PROGRAM tokens MODEL [PROMPT]   greedy answers in f32, which must be the same
compare.py PROGRAM seed FOLDER             writes a seeded model of Llama 3.2 1B's shape
compare.py PROGRAM speed FOLDER            loading and decoding in bf16
"""

import re
import statistics
import subprocess
import sys
import time

import safetensors.torch
import tokenizers
import torch
import transformers

program, task, model_name, *prompt = sys.argv[1:]
prompt = prompt[0] if prompt else " ".join(f"t{7 * n}" for n in range(1, 17))
device = "cuda" if torch.cuda.is_available() else "cpu"


def ours(dtype, count):
    options = f"--temperature 0 --dtype {dtype} --max-tokens {count}".split()
    command = [program, "--model", model_name, *options, "--", prompt]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done


def theirs(dtype):
    """The tokenizer, and a function that gives so many greedy tokens."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name)
    model = transformers.AutoModelForCausalLM.from_pretrained(model_name, dtype=dtype).to(device)
    if tokenizer.chat_template:
        turn = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_tensors="pt")
    else:
        inputs = tokenizer(prompt, return_tensors="pt")
    ids = inputs["input_ids"].to(device)

    def generate(count):
        return model.generate(ids, do_sample=False, max_new_tokens=count)[0, ids.shape[1] :].tolist()

    return tokenizer, generate


def seconds(work):
    started = time.perf_counter()
    work()
    if device == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - started


if task == "seed":
    stretch = dict(factor=32.0, low_freq_factor=1.0, high_freq_factor=4.0)
    config = transformers.LlamaConfig(
        vocab_size=128256, hidden_size=2048, intermediate_size=8192, num_hidden_layers=16,
        num_attention_heads=32, num_key_value_heads=8, max_position_embeddings=131072,
        tie_word_embeddings=True, bos_token_id=None, eos_token_id=None,
        rope_parameters=dict(rope_type="llama3", rope_theta=5e5, original_max_position_embeddings=8192, **stretch),
    )  # fmt: skip
    torch.manual_seed(0)
    with torch.device(device):
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(model_name)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({f"t{n}": n for n in range(128256)}, "t0"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(model_name)

elif task == "tokens":
    tokenizer, generate = theirs(torch.float32)
    tokens = generate(48)
    expected = tokenizer.decode(tokens, skip_special_tokens=True).strip()
    answer = ours("f32", 48).stdout.strip()
    print(f"transformers: {expected}\nllm:          {answer}")
    print(f"{len(tokens)} tokens, of {len(set(tokens))} kinds:", "the same" if answer == expected else "DIFFERENT")
    sys.exit(answer != expected)

elif task == "speed":
    reports = [ours("bf16", 256).stderr for _ in range(3)]
    print(*reports, sep="", end="")
    size, load, rate = (
        statistics.median(float(re.search(pattern, report)[1]) for report in reports)
        for pattern in [r"([\d.]+) GB", r"in ([\d.]+) s", r"([\d.]+) tokens/s"]
    )
    print(f"llm: loads {size / load:.1f} GB/s; {rate:.0f} tokens/s, which reads {size * rate:.0f} GB/s")

    def load_file():
        safetensors.torch.load_file(f"{model_name}/model.safetensors", device=device)

    _, generate = theirs(torch.bfloat16)
    generate(65)  # Its attention plans anew for each length that it has not seen.
    load = statistics.median(seconds(load_file) for _ in range(3))
    rate = 64 / (seconds(lambda: generate(65)) - seconds(lambda: generate(1)))
    print(f"safetensors: loads {size / load:.1f} GB/s; transformers: {rate:.0f} tokens/s")

else:
    sys.exit(__doc__)
