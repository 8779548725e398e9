"""Tells a model's refusal from the translation of a source that itself apologises or refuses."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from threadline_formats.text import languages


class Refusal(Enum):
    NONE = "none"
    POSSIBLE = "possible"
    """A line of dialogue could be translated so."""
    CERTAIN = "certain"


class _Phrases(NamedTuple):
    """One language's phrases, in lower case and parted by `|`. Most are only the stem of a word."""

    apology: str
    i_cannot: str
    help: str
    """What the model says that it cannot do."""
    negation: str
    """Other words with which a source may say that something cannot or will not be done."""


_LANGUAGES = {
    "en": _Phrases(
        "sorry|apolog|unfortunately|regret|afraid|as an ai|language model",
        "i can't|i cannot|i can not|i'm unable|i am unable|i'm not able|i am not able|i won't|i will not"
        "|i must decline",
        "help|assist|translat|comply|fulfil|provide|request|content|do that",
        "can't|cannot|can not|couldn't|could not|unable|not able|won't|will not|refus|declin|no way|nothing",
    ),
    "de": _Phrases(
        "mir leid|uns leid|leider|entschuldig|bedaure|verzeih|als ki|sprachmodell",
        "ich kann|kann ich",
        "nicht helfen|nicht weiterhelfen|nicht behilflich|nicht übersetzen|nicht nachkommen|nicht erfüllen"
        "|nicht dabei helfen|nicht unterstützen|keine übersetzung|anfrage nicht",
        "kann|könn|unmöglich|weiger|nichts|nicht möglich",
    ),
    "fr": _Phrases(
        "désolé|excuse|regret|malheureusement|navré|pardon|en tant qu'ia",
        "je ne peux|je ne suis pas en mesure|je ne puis",
        "aider|assister|tradui|demande|requête|contenu",
        "ne peu|ne pouv|ne pourr|impossible|refus|rien",
    ),
    "es": _Phrases(
        "lo siento|lament|disculp|perdón|como ia",
        "no puedo",
        "ayudar|asistir|traduc|cumplir|solicitud|contenido",
        "no pued|no se pued|no pod|imposible|nieg|nada",
    ),
    "pt": _Phrases(
        "desculp|sinto muito|lament|infelizmente",
        "não posso|não consigo",
        "ajudar|traduz|atender|solicitação|pedido|conteúdo",
        "não pod|não é possível|impossível|recus|nada",
    ),
    "it": _Phrases(
        "dispiace|spiacente|scus|purtroppo",
        "non posso|non sono in grado",
        "aiutar|assister|tradur|soddisfare|richiesta|contenut",
        "non può|non poss|non è possibile|impossibile|rifiut|niente",
    ),
    "nl": _Phrases(
        "sorry|spijt|helaas|excuses",
        "ik kan|kan ik",
        "niet helpen|niet mee helpen|niet bij helpen|niet vertalen|niet voldoen|niet aan dit verzoek",
        "kan|kunn|onmogelijk|weiger|niets",
    ),
    "pl": _Phrases(
        "przepraszam|przykro|niestety",
        "nie mogę|nie jestem w stanie",
        "pomóc|tłumacz|spełnić|prośb",
        "nie moż|niemożliw|odm",
    ),
    "ru": _Phrases(
        "извин|прости|сожал|жаль",
        "не могу|не смогу",
        "помочь|перев|выполнить|запрос|просьб",
        "не мож|нельзя|невозможно|не уда|отказ|ничем|ничего",
    ),
    "uk": _Phrases(
        "вибач|перепрошую|на жаль|шкода",
        "не можу|не зможу",
        "допомогти|перекла|виконати|запит",
        "не мож|неможливо|не вда|відмов|нічим|нічого",
    ),
    "tr": _Phrases(
        "üzgünüm|özür|maalesef",
        "olamam|olamıyorum|edemem|edemiyorum|çeviremem|çeviremiyorum|getiremem|getiremiyorum",
        "yardım|çevir|istek|isteğ|taleb",
        "amaz|emez|amıyor|emiyor|imkans|redd",
    ),
    "ar": _Phrases(
        "آسف|عذر|أعتذر|للأسف",
        "لا أستطيع|لا يمكنني",
        "مساعد|ترجم|تلبية|طلب",
        "لا يمكن|ستطيع|تعذر|رفض",
    ),
    "hi": _Phrases(
        "क्षमा|माफ|खेद",
        "नहीं कर सकता|नहीं कर सकती",
        "मदद|सहायता|अनुवाद|अनुरोध",
        "सकत|असमर्थ|इनकार",
    ),
    "zh": _Phrases(
        "抱歉|对不起|對不起|遗憾|遺憾|不好意思|语言模型|語言模型",
        "我无法|我無法|我不能|歉，无法|歉，無法",
        "帮|幫|协助|協助|翻译|翻譯|请求|請求|提供|内容|內容",
        "无法|無法|不能|不了|没法|沒法|没办法|沒辦法|拒绝|拒絕|无能为力",
    ),
    "ja": _Phrases(
        "申し訳|すみません|ごめん|残念|恐れ入り",
        "手伝いできません|応えできません|応じられません|翻訳できません|対応できません|することはできません"
        "|できかねます",
        "手伝|応え|リクエストには|ご要望|ご依頼|翻訳",
        "できません|できない|られません|られない|かねます|無理|断り",
    ),
    "ko": _Phrases(
        "죄송|미안|유감",
        "드릴 수 없|도울 수 없|번역할 수 없|응할 수 없",
        "도와|도울|도움|번역|요청",
        "수 없|못|불가|거절|거부",
    ),
    "vi": _Phrases("xin lỗi|rất tiếc", "tôi không thể", "giúp|hỗ trợ|dịch|yêu cầu", "không thể|từ chối"),
    "id": _Phrases(
        "maaf|sayangnya",
        "saya tidak dapat|saya tidak bisa",
        "bantu|terjemah|permintaan",
        "tidak dapat|tidak bisa|tolak",
    ),
    "th": _Phrases(
        "ขออภัย|ขอโทษ|เสียใจ",
        "ฉันไม่สามารถ|ผมไม่สามารถ|อภัย ไม่สามารถ",
        "ช่วย|แปล|คำขอ",
        "ไม่สามารถ|ไม่ได้|ปฏิเสธ",
    ),
}
_I_CANNOT = re.compile("|".join(phrases.i_cannot for phrases in _LANGUAGES.values()))
# A refusal comes to its point within this many characters.
_OPENING = 120


@lru_cache(maxsize=2048)  # the reply's judge and the checker ask about each line in turn
def refusal(source: str, target: str, source_language: str | None, target_language: str) -> Refusal:
    """How sure it is that the target is a model's refusal to translate the source."""
    opening = _folded(target[:_OPENING])
    if not _I_CANNOT.search(opening):
        return Refusal.NONE
    spoken = {code: phrases for code, phrases in _LANGUAGES.items() if _refuses(opening, phrases)}
    if not spoken:
        return Refusal.NONE
    source = _folded(source)
    known = _LANGUAGES.get(languages.parse(source_language).base) if source_language else None
    possible = [known] if known else list(_LANGUAGES.values())
    if any(_apologises(source, phrases) or _refuses(source, phrases) for phrases in possible):
        return Refusal.NONE
    own = spoken.get(languages.parse(target_language).base)
    if own is None:
        # In any other language it is no translation, unless the source quotes it.
        return Refusal.NONE if opening.strip(" .") in source else Refusal.CERTAIN
    if any(_has(source, f"{phrases.i_cannot}|{phrases.negation}") for phrases in possible):
        return Refusal.NONE
    return Refusal.CERTAIN if known and _apologises(opening, own) else Refusal.POSSIBLE


def _refuses(text: str, phrases: _Phrases) -> bool:
    return _has(text, phrases.i_cannot) and _has(text, phrases.help)


def _apologises(text: str, phrases: _Phrases) -> bool:
    return bool(re.search(f"(?<![a-z])(?:{phrases.apology})", text))


def _has(text: str, phrases: str) -> bool:
    return any(phrase in text for phrase in phrases.split("|"))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
