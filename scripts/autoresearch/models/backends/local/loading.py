"""Find a model's files, and load its weights in the form that is fastest on this machine."""

import os
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from huggingface_hub import constants
from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache, DynamicLayer

from autoresearch.core.errors import AutoresearchError

# No code and no pickles: a model from the hub is data.
FILES = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
LONGEST_WAIT = 24 * 3600
USUAL_ROWS = 64  # tokens in a step
EXAMPLE = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Checkpoint:
    """A chat model on disk. Opening one reads everything but the weights."""

    def __init__(self, name: str) -> None:
        self.name = f"local:{name}"
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        huggingface_hub.logging.set_verbosity_error()
        self.folder = _folder(name)
        remedy = f"Choose an instruction-tuned model in the format of transformers, such as {EXAMPLE}."
        if not any((self.folder / file).is_file() for file in WEIGHTS):
            raise AutoresearchError(f"{self.name} has no {WEIGHTS[0]}. {remedy}")
        try:
            self.config: Any = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
            self.tokenizer: Any = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise AutoresearchError(f"{self.name} cannot be read ({_first_line(error)}). {remedy}") from None
        if not self.tokenizer.chat_template:
            raise AutoresearchError(f"{self.name} has no chat template. {remedy}")
        self.context: int = getattr(self.config.get_text_config(), "max_position_embeddings", sys.maxsize)

    def load(self, closing: threading.Event) -> Any:
        model: Any = AutoModelForCausalLM.from_pretrained(
            self.folder, dtype="auto", trust_remote_code=False, use_safetensors=True
        )
        if torch.cuda.is_available():
            return model.to("cuda", torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32)
        cpu = torch.cpu.get_capabilities()
        has_bfloat16 = cpu.get("avx512_bf16") or cpu.get("amx_bf16")
        packed = _Bfloat16Linear if has_bfloat16 else _Float16Linear
        if cpu.get("avx2") and packed.available() and has_plain_attention(model):
            _pack(model, packed, closing)
        return model.bfloat16() if has_bfloat16 else model.float()


def has_plain_attention(model: Any) -> bool:
    """Every layer obeys a given mask and given positions: no sliding window, no recurrent state, no ALiBi."""
    return (
        model.is_backend_compatible()
        and model.config._attn_implementation == "sdpa"
        and all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
    )


class _Bfloat16Linear(torch.nn.Module):
    """Weights laid out once as the CPU reads them. PyTorch's own layer does that anew at every step."""

    @staticmethod
    def available() -> bool:
        return hasattr(torch.ops.mkldnn, "_reorder_linear_weight")

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._bias = None if linear.bias is None else linear.bias.detach().bfloat16()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().bfloat16(), USUAL_ROWS)

    def forward(self, values: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(values, self._packed, self._bias, "none", [], "")


class _Float16Linear(torch.nn.Module):
    """Weights in float16, sums in float32. On a CPU without bfloat16, several times as fast as either alone."""

    @staticmethod
    def available() -> bool:
        return torch.backends.quantized.engine in ("x86", "fbgemm") and hasattr(
            torch.ops.quantized, "linear_dynamic_fp16"
        )

    def __init__(self, linear: Any) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach().float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)

    def forward(self, values: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(values, self._packed)


def _pack(model: torch.nn.Module, packed: type[torch.nn.Module], closing: threading.Event) -> None:
    def replace(name: str) -> None:
        if closing.is_set():
            raise CancelledError
        model.set_submodule(name, packed(model.get_submodule(name)))

    names = [name for name, module in model.named_modules() if type(module) is torch.nn.Linear]
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(replace, reversed(names)))  # the output layer, the largest, first


def _folder(name: str) -> Path:
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on an unknown user)
    if name and folder.is_dir():
        return folder
    # The user's variable may stand for "never" by a number of seconds at which the hub's HTTP library overflows.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    try:
        if sys.stderr.isatty() and not any(huggingface_hub.try_to_load_from_cache(name, file) for file in WEIGHTS):
            enable_progress_bars()  # gigabytes are on their way
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=FILES, ignore_patterns="*/*"))
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise AutoresearchError(
            f"local:{name} is not a folder, and cannot be fetched from Hugging Face ({_first_line(error)}). "
            f"Check the network and the name, which looks like {EXAMPLE}."
        ) from None
    finally:
        disable_progress_bars()


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
