"""The shapes of requests and answers, for the OpenAPI page. The room itself checks the values."""

from pydantic import BaseModel, ConfigDict, Field

from mars_model.service.limits import MOST_RESPONSES

Name = str | int


class Settings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    bot: Name | None = Field(None, description="The bot's name. With it, answers have `for_bot`.", examples=["Nova"])
    aliases: list[Name] = Field([], description="The bot's other names, and mentions.", examples=[["<@9041>"]])
    participants: list[Name] = Field([], description="Who can be addressed before they speak.", examples=[["ann"]])


class Message(BaseModel):
    """Other keys are ignored, and not stored."""

    model_config = ConfigDict(
        strict=True,
        json_schema_extra={"examples": [{"id": "9001", "speaker": "ann", "text": "@Nova is it raining?"}]},
    )

    speaker: Name
    text: str | None
    id: Name | None = Field(None, description="The platform's. A message that is posted twice with one id counts once.")
    time: str | int | float | None = Field(None, description="Such as 2027-01-01T10:00:05Z or 18:05.")
    day: str | None = Field(None, description="Such as 2027-01-01, if `time` has none.")
    reply_to: Name | None = Field(None, description="An id, or a message's number if messages have no ids.")
    addressee: Name | None = Field(None, description="Whom the platform says that it is for.")


class Edit(BaseModel):
    text: str | None


class Candidates(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    speaker: Name
    responses: list[str] = Field([], max_length=MOST_RESPONSES)
    language: str = Field("", description="Only for a selector that was trained with vector files.")


class Addressee(BaseModel):
    name: str | None = Field(description="null is the room.")
    probability: float


class Answer(BaseModel):
    number: int = Field(description="Counts the room's messages from 0.")
    reply_to: Name | None
    addressee: str | None
    thread: int
    probability: float
    link_probability: float
    addressees: list[Addressee]
    for_bot: bool | None = Field(None, description="Only in a room with a bot.")
    bot_probability: float | None = Field(None, description="Only in a room with a bot.")


class RankedResponse(BaseModel):
    text: str
    index: int
    probability: float


class Ranking(BaseModel):
    addressee: str | None
    response: str | None
    addressees: list[Addressee]
    responses: list[RankedResponse]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
