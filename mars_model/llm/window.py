"""Noticing that a server, as Ollama does, has cut a prompt to its context window without saying so."""

from mars_model.llm.endpoint import SHORTEN, Endpoint, Reply, RequestFailed
from mars_model.llm.questions import Messages

SMALLEST_WINDOW = 128  # tokens. A lower count is a placeholder, which some proxies send.
NEAR_A_WINDOW = 1_500  # tokens, from which a cut may be too slight to show in the count
MOST_CHARACTERS_A_TOKEN = 4.5  # in a prompt that was read whole
PADDING = "Read all of this with care.\n\n"


class WindowCheck:
    """A server cuts a prompt from its start. So if more words there add no tokens to its count, the start was cut."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._read_whole: list[tuple[int, int]] = []  # the characters and tokens of prompts that passed

    async def check(self, messages: Messages, reply: Reply) -> None:
        """Raises RequestFailed if the prompt was cut. Only a count that is in doubt costs another request."""
        characters, tokens = sum(len(message["content"]) for message in messages), reply.prompt_tokens
        is_plausible = tokens < NEAR_A_WINDOW and characters <= MOST_CHARACTERS_A_TOKEN * tokens
        a_longer_one_fits = any(characters <= longer and tokens < more for longer, more in self._read_whole)
        if tokens < SMALLEST_WINDOW or is_plausible or a_longer_one_fits:
            return
        first, *others = messages
        padded = await self._endpoint.ask([first | {"content": PADDING + first["content"]}, *others])
        if 0 < padded.prompt_tokens <= tokens:
            reason = f"the server cut its prompt of {characters:,} characters to {tokens:,} tokens"
            raise RequestFailed(reason, f"{SHORTEN} Ollama takes that from OLLAMA_CONTEXT_LENGTH.")
        self._read_whole.append((characters, padded.prompt_tokens))
