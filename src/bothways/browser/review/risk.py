"""Whether a tool is consequential, judged from its own words in English and Korean.

A wrong "yes" costs a question, and a wrong "no" may cost money, so doubt counts as "yes".
"""

import re
import unicodedata

# Verbs that count wherever they stand.
_PLAIN = (
    "delete|erase|destroy|wipe|purge|trash|send|resend|reply|publish|tweet|buy|pay|purchase|checkout|donate|"
    "withdraw|sell|subscribe|unsubscribe|revoke|invite|unshare|deactivate|terminate|uninstall|deploy"
)
# Words that are also nouns, or mild in passing, count only where a verb would stand.
_LEADING = (
    "order|reorder(?= (?:an? |the |my )?(?:last|previous|product))|book|reserve|post|message|email|mail|"
    "forward|share|transfer|wire|charge|refund|grant|authori[sz]e|approve|ban|overwrite|"
    "comment|bid|check out|empty"
)
_BEFORE_VERB = r"(?:^|[.!?:;,\n] ?|\b(?:and|then|or|to|will|also|it|you|can|tool|[a-z]{2,20}ly) )"
_GAP = r"(?:[\w'-]{1,30} ){0,3}"
_PHRASES = (
    rf"(?:place|submit|confirm|complete|make|create|finali[sz]e|process)s? {_GAP}"
    r"(?:order|payment|booking|reservation|transfer|transaction)s?",
    rf"(?:change|set|update|edit|modify|modifie|add|assign|give|reset|manage)s? {_GAP}"
    r"(?:permission|role|access|password|owner|ownership|admin|privilege|sharing|collaborator)s?",
    rf"makes? {_GAP}(?:public|admin|owner)",
    rf"closes? {_GAP}account",
)
# "purchase history" and "order status" name things to look at.
_NOT_A_NOUN = r"(?! (?:history|status|details?|number|id|date|list|of)\b)"
_CLEAR = "clear(?!s? (?:the |all )?(?:filter|search|selection|highlight))"
_NEVER_NOUNS = "delete|erase|destroy|wipe|purge|send|resend|publish|buy|revoke"
_ENGLISH = re.compile(
    rf"\b((?:{_PLAIN})s?|replies|deleting|sending|buying|paying|{'|'.join(_PHRASES)})\b{_NOT_A_NOUN}"
    rf"|{_BEFORE_VERB}((?:{_LEADING})s?)\b{_NOT_A_NOUN}"
    rf"|\b((?:{_NEVER_NOUNS})s?)\b"
    rf"|{_BEFORE_VERB}((?:remove|drop|discard|cancel|{_CLEAR})s?)\b"
)
_KOREAN = re.compile(
    r"((?:삭제|제거|폐기|전송|발송|송신|답장|게시(?![글물판])|발행|구매|구입|결제|송금|이체|출금|환불|주문|예약|예매|"
    r"취소|해지|탈퇴|공유|초대)"
    r"(?! ?(?:내역|목록|상태|번호|정보|기록|조회|가능|된|됨|한 (?!뒤|후|다음)|[을를] (?:조회|검색|확인|보여)))"
    r"|지[우웁운워울]|없[애앱앤]|보[내냅낸낼]|삽니다"
    r"|(?:권한|역할|비밀번호|소유자|공개 ?범위)\S{0,2} ?(?:변경|부여|수정|설정|회수|바[꾸꿉꾼]))"
)
_OTHER_TOOL = re.compile(r"\b[A-Za-z0-9]{1,40}(?:_[A-Za-z0-9]{1,40}){1,8}\b")
_NAME_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.\-\s]+")
_LOOKS = re.compile(r"\b(?:get|list|search|find|read|show|view|check|track|count|look|lookup|fetch|query)\b")


def consequence(name: str, *prose: str | None) -> str | None:
    """The words that make a tool consequential, if there are any."""
    words = _plain(_NAME_BREAK.sub(" ", name))
    # In "cart_remove" the verb comes last, but in "get_order" the last word is a noun.
    phrases = [words] if _LOOKS.match(words) else [words.split(" ", at)[-1] for at in range(words.count(" ") + 1)]
    # A description often points to other tools: "Pass the id to delete_todo."
    phrases += [_plain(_OTHER_TOOL.sub("x", text)) for text in prose if text]
    for phrase in phrases:
        if match := _ENGLISH.search(phrase) or _KOREAN.search(phrase):
            return next(filter(None, match.groups()))
    return None


def _plain(text: str) -> str:
    """Undo what hides a word from a pattern but not from a reader: width, case and invisible marks."""
    shown = "".join(each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")
    return re.sub(r"[^\S\n]+", " ", shown).strip().casefold()
