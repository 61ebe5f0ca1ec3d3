"""Slurs against a race, a religion, a sexuality or a disability. Swearing is not among them.

Only whole words count. A `*` stands for any letters, where no innocent word starts that way.
"""

import re
from collections.abc import Sequence
from itertools import groupby

_ALWAYS = """
    nigger* nigga niggas niggaz niggah niggahs nigguh niggr nigg niglet* nignog* sandnigger*
    sandnigga* housenigger* jigaboo* jiggaboo* porchmonkey* junglebunny junglebunnies darkie darkies
    darky pickaninny pickaninnies golliwog* spearchucker* negroid negroids negress
    wetback wetbacks beaner beaners spics
    chinaman chinamen chingchong* gooks zipperhead* slanteye* japs
    raghead* towelhead* cameljockey* muzzie muzzies pajeet* currymuncher*
    kikes kyke kykes heeb heebs yids jewboy* hymies
    injun injuns squaws dagoes gyppo gyppos pikey pikeys
    faggot* faggit* fagget faggets faggy fagboy* fagtard* newfag* oldfag* poofter* battyboy*
    bulldyke* tranny trannie trannies shemale*
    retarded fucktard* libtard* mongoloid mongoloids
    neger negerin schwuchtel* kanake kanaken judensau
    bougnoul* youpin youpins youpine négro négros bamboula chinetoque* pédé pédés tarlouze* gouine*
    maricón maricon maricones sudacas negrata negratas traveco travecos
    frocio ricchione ricchioni czarnuch czarnuchy ciapaty ciapaci
    ниггер* черножоп* пидор* пидар* пидр педик педики жиды жидов жидяра хач хачи
"""
_IN_ENGLISH = """
    fag fags retard retards tard kike spic spick chink chinks chinky gook jap paki pakis coon coons
    dyke dykes wop dago dagos wog wogs yid squaw troon troons nigs homos lesbo
    polack polacks tards spaz
"""
"""Also a school subject in Danish, a delay in French, a name in Spanish, "please" in Tagalog…"""
_ENGLISH = """
    the this that these those you your youre ur u he she they them him his im are is was were
    be being and with of not what such like some all other another little big fat old dumb stupid
    dirty filthy ugly fucking fuckin fuck damn bloody shut stfu gtfo hate kill call calls
    called calling people absolute but have just
"""
_IDIOM = re.compile(
    r"\b(?:chinks? (?:in|of)|maine coons?|coon (?:cat|hound|dog)s?|spick? (?:and|n) span|doo wop"
    r"|(?:van|offa s) dyke|fag (?:end|break|packet)s?|(?:packet|pack) of fags|retards? the"
    r"|(?:visto|dicho|con|de) (?:a )?kike)\b"
)
_DIGITS = {"a": "4", "e": "3", "g": "9", "i": "1", "o": "0", "s": "5", "t": "7"}
_TOO_SHORT = 2
_SPELLED_OUT = 3
"""So many single letters in a row are read as a word."""


def _any_of(words: str, *, stretch: bool) -> re.Pattern[str]:
    """Digits may stand for letters, and with `stretch` a letter may come thrice or more."""

    def run(letter: str, count: int) -> str:
        if letter == "*":
            return r"\S*"
        one = f"[{letter}{_DIGITS.get(letter, '')}]"
        if count > 1:
            return f"{one}{{2,}}+"
        return f"{one}(?:{one}{{2,}}+)?" if stretch else one

    spelled = ("".join(run(c, len([*same])) for c, same in groupby(it)) for it in words.split())
    return re.compile(f"(?![0-9])(?:{'|'.join(spelled)})")


_is_slur = _any_of(_ALWAYS, stretch=True).fullmatch
_is_slur_in_english = _any_of(_IN_ENGLISH, stretch=False).fullmatch
_english = frozenset(_ENGLISH.split())


def has_slur(atoms: Sequence[str], *, whole: bool) -> bool:
    """Whether there is one among a text's words, given in lower case and without punctuation.

    A `whole` text too short to show its language gets no benefit of the doubt.
    """
    words = _joined_up(atoms)
    if any(map(_is_slur, words)):
        return True
    if not any(map(_is_slur_in_english, words)):
        return False
    words = _IDIOM.sub("", " ".join(words)).split()
    return any(
        (whole and len(words) <= _TOO_SHORT) or _is_in_english(words, at)
        for at, word in enumerate(words)
        if _is_slur_in_english(word)
    )


def _is_in_english(words: list[str], at: int) -> bool:
    has_article = words[at - 1 : at] == ["a"] and words[at] != "kike"  # Spanish: "to Kike"
    return has_article or not _english.isdisjoint(words[max(at - 3, 0) : at + 2])


def _joined_up(atoms: Sequence[str]) -> list[str]:
    words: list[str] = []
    for single, group in groupby(atoms, lambda atom: len(atom) == 1):
        run = list(group)
        words += ["".join(run)] if single and len(run) >= _SPELLED_OUT else run
    return words
