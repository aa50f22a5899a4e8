"""Models with random weights and a token for each byte, which need no download."""

import tokenizers
import torch
import transformers

from promptls.runner.models.local import LocalModel

END = "<|end|>"
_SIZES = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "max_position_embeddings": 2048,
}
_OWN_SETTINGS = {
    "gemma2": {"sliding_window": 8},
    "gemma3_text": {"sliding_window": 8},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 8},
    "gpt_oss": {"num_local_experts": 4, "num_experts_per_tok": 2, "sliding_window": 8},
    "qwen3_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
}


def tiny_tokenizer(template=None, special=()):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: number for number, token in enumerate([END, *alphabet])}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    backend.add_special_tokens([END, *special])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token=END, chat_template=template
    )


def tiny_model(folder, model_type, template=None, **settings):
    """Loaded. Its weights are large, so that each token of a prompt sways the reply."""
    tokenizer = tiny_tokenizer(template)
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    settings = {**_SIZES, **tokens, **_OWN_SETTINGS.get(model_type, {}), **settings}
    config = transformers.AutoConfig.for_model(model_type, tie_word_embeddings=False, **settings)
    torch.manual_seed(0)
    weights = transformers.AutoModelForCausalLM.from_config(config)
    with torch.no_grad():
        for parameter in weights.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.2)
    weights.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    model = LocalModel(str(folder), None)
    model.load()
    return model
