"""How many of a small model's calls are valid, with masks and without."""

from typing import Any

import promptls
from promptls.guide import GrammarLogitsProcessor, Index, Vocabulary, call_grammar

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_EXAMPLES = {
    "Add 3 and 4.": "##add(3, 4)",
    "Find the sum of 1, 2 and 9.": "##sum([1, 2, 9])",
    "Divide 10 by 4.": "##division(10, 4)",
    "Is 7 a prime?": "##is_prime(7)",
}
_TASKS = [
    *("Add {a} and {b}.", "Multiply {a} by {b}.", "Subtract {b} from {a}.", "Find the square root of {a}."),
    *("Find the average of {a}, {b} and 5.", "Is {a} even?", "Find the largest of {a}, {b} and 8."),
    *("Raise {b} to the power 2.", "Find the factorial of {b}.", "What is the remainder of {a} over {b}?"),
]
REQUESTS = [task.format(a=a, b=b) for a, b in ((12, 5), (81, 3), (250, 7), (49, 6)) for task in _TASKS]
_BATCH, _MOST_TOKENS = 10, 60


def is_valid(reply: str) -> bool:
    """One whole call that passes the checks, apart from evaluation."""
    codes = {each.code for each in promptls.check(reply)} - {"evaluation-failed", "spacing"}
    return reply.startswith(("##", "$$")) and reply.endswith(")") and "\n" not in reply and not codes


def load() -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    return tokenizer, AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")


def write_calls(
    tokenizer: Any, model: Any, requests: list[str], is_masked: bool, **options: Any
) -> list[str]:
    shown = [{"role": "system", "content": "Answer with one function call."}]
    for request, call in _EXAMPLES.items():
        shown += {"role": "user", "content": request}, {"role": "assistant", "content": call}
    index = Index(call_grammar(depth=2), Vocabulary.from_tokenizer(tokenizer))
    processors = [GrammarLogitsProcessor(index)] if is_masked else []
    replies = []
    for start in range(0, len(requests), _BATCH):
        chats = [[*shown, {"role": "user", "content": each}] for each in requests[start : start + _BATCH]]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
        )
        outputs = model.generate(
            **inputs, logits_processor=processors, max_new_tokens=_MOST_TOKENS, **options
        )
        replies += tokenizer.batch_decode(
            outputs[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
        )
    return replies


if __name__ == "__main__":
    loaded = load()
    for name, is_masked in ("With masks", True), ("Without", False):
        replies = write_calls(*loaded, REQUESTS, is_masked, do_sample=False)
        print(f"{name}: {sum(is_valid(each.strip()) for each in replies)} of {len(replies)} valid")
