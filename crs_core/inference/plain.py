"""Plain replies, for a bundle with no generator and for a generated reply that is unusable."""

from crs_core.click.generator.prompts import Prompt

NOTHING_LEFT = "Nothing in the catalogue is left that fits. What else would you consider?"


def plain_reply(prompt: Prompt) -> str:
    if prompt.item is None:
        asks = prompt.type == "question"
        return "What are you looking for?" if asks else "Just ask if you'd like a suggestion."
    facts = [
        fact.value if fact.attribute is None else f"Its {fact.attribute} is {fact.value}."
        for fact in prompt.facts
    ]
    return " ".join([f"You might like {prompt.item.name}.", *facts])
