"""What graft's files are compared with: llama.cpp's Q4_0, and the float32 file of release 0.1.0."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np

from runtimes import LiteRT, Logits, Runtime

SILENCE = llama_cpp.llama_log_callback(lambda *_: None)


def write_q4_0(network: Any, file: Path) -> None:
    """llama.cpp's own quantiser makes it from a float32 file, which has no tokenizer."""
    config, floats = network.config, file.with_suffix(".f32")
    writer = gguf.GGUFWriter(floats, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("no_vocab")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    half = config.hidden_size // config.num_attention_heads // 2
    for name, parameter in network.named_parameters():
        data = parameter.detach().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # Its rotation pairs neighbors.
            data = data.reshape(-1, 2, half, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), data)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    llama_cpp.llama_log_set(SILENCE, None)
    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
    if llama_cpp.llama_model_quantize(bytes(floats), bytes(file), ctypes.byref(settings)):
        raise RuntimeError("llama.cpp could not quantise the model")
    floats.unlink()


class LlamaCpp(Runtime):
    """With its default settings, on one thread."""

    def __init__(self, file: Path, context: int) -> None:
        llama_cpp.llama_log_set(SILENCE, None)
        llama_cpp.llama_backend_init()
        defaults = llama_cpp.llama_model_default_params()
        model = llama_cpp.llama_model_load_from_file(bytes(file), defaults)
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx, settings.n_threads, settings.n_threads_batch = context, 1, 1
        self._context = llama_cpp.llama_init_from_model(model, settings)
        self._vocabulary = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        llama_cpp.llama_memory_seq_rm(llama_cpp.llama_get_memory(self._context), 0, position, -1)
        ids = (llama_cpp.llama_token * len(tokens))(*tokens)
        if llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(ids, len(tokens))):
            raise RuntimeError("llama.cpp could not decode")
        logits = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (self._vocabulary,)).copy()


class Release(LiteRT):
    """Its file has one method, and copies each cache into a second buffer."""

    def __init__(self, file: Path) -> None:
        super().__init__(file, threads=1)
        for name in self.outputs:
            self.outputs[name] = self.model.create_output_buffer_by_name("forward", name)

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        logits = super().step("forward", tokens, position)
        for name, cache in self.caches.items():
            self.caches[name], self.outputs[f"{name}_1"] = self.outputs[f"{name}_1"], cache
        return logits
