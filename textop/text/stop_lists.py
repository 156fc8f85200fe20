"""The built-in stop lists. None of them removes a negation."""

from collections.abc import Callable, Iterable
from functools import partial

# Function words only. Those that can carry a fault stay out: not, no, off, out, down, up, ...
_ENGLISH = """
    a an the this that these those each such some any other another both either
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll
    she's she'd she'll it's it'll they're they've they'd they'll that's there's
    and but or so if then than as because while although though whether also
    of at for over in on to by with from into onto upon about between among through during
    per via within
"""

_NEGATIONS = {
    "arabic": "لا لم لن ليس ليست غير بدون دون",
    "bulgarian": "не няма без никога нито",
    "catalan": "no mai sense ni cap",
    "chinese": "不 没 无 未 别 非",
    "czech": "ne není nejsou bez nikdy ani nic",
    "danish": "ikke ingen intet aldrig uden nej",
    "dutch": "niet geen niets nooit zonder nee",
    "finnish": "ei en et emme ette eivät ilman",
    "french": "ne pas non aucun aucune jamais rien sans ni",
    "german": "nicht nichts kein keine keinem keinen keiner keines nie niemals ohne nein",
    "greek": "δεν δε μη μην όχι οχι χωρίς χωρις ποτέ ποτε ούτε ουτε",
    "hebrew": "לא אין בלי ללא",
    "hindi": "नहीं नहिं न ना मत बिना",
    "hungarian": "nem ne sem nincs nélkül soha semmi",
    "indonesian": "tidak tak bukan belum tanpa jangan",
    "italian": "non no mai senza né nessuno nessuna niente",
    "japanese": "",
    "korean": "안 못 아니",
    "norwegian": "ikke ikkje ingen aldri uten nei",
    "persian": "نه نیست بدون هرگز هیچ",
    "polish": "nie bez nigdy nic ani żaden żadna żadne",
    "portuguese": "não nem nunca sem nada nenhum nenhuma",
    "romanian": "nu fără niciodată nici nimic",
    "russian": "не нет ни без никогда ничего нельзя",
    "slovak": "nie bez nikdy nič ani",
    "spanish": "no ni nunca sin nada ningún ninguna ninguno tampoco",
    "swedish": "inte icke ej ingen inget inga aldrig utan nej",
    "turkish": "değil yok hayır hiç",
    "ukrainian": "не ні немає без ніколи нічого",
    "vietnamese": "không chưa chẳng",
}


def _from_package(language: str) -> Iterable[str]:
    from stop_words import get_stop_words

    return set(get_stop_words(language)).difference(_NEGATIONS[language].split())


STOP_LISTS: dict[str, Callable[[], Iterable[str]]] = {
    "none": tuple,
    "english": _ENGLISH.split,
    **{language: partial(_from_package, language) for language in _NEGATIONS},
}
