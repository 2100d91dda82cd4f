"""Function words. A label may hold them, but reads as a fragment if it starts or ends with one."""

from collections.abc import Sequence

from peer.text.stopwords import STOPWORDS
from peer.text.words import fold

_ANYWHERE = frozenset({"com", "org", "www", "http", "https", *"的了是在和与及或也就都而被把之はがをにのとでへもや"})
_BY_LANGUAGE = (
    " ".join(STOPWORDS),
    "aber als am an auch auf aus bei bis das dass dem den der des die diese dieser durch ein eine einem einen einer "
    "eines er es für gegen haben hat hatte ich ihr ihre ihren ihrer im in ist kann mehr mit nach nicht noch nur "
    "oder sein seine sich sie sind so sowie über um und unter vom von vor war waren werden "
    "wie wir wird wurde wurden zu zum zur zwischen",
    "à au aussi aux avec ce ces cette comme d dans de des du elle en entre est et été était il ils l la le les leur "
    "mais ne nous ont ou par pas plus pour qu que qui sa se ses son sont sous sur un une vous",
    "a al como con cuando de del desde el en entre era es esta este fue ha han hasta la las le lo los más muy no o "
    "para pero por que se ser sin sobre son su sus también un una y",
    "a ai al alla alle anche che come con da dal dalla degli dei del dell della delle di e era gli ha i il in l la le "
    "lo ma nel nella non o per più questo si sono stato su sua sul suo tra un una",
    "a ao aos as com como da das de do dos e em entre era esta este foi mais mas na não nas no nos o os ou para pela "
    "pelo por que são se ser seu sobre sua também um uma",
    "aan als bij dan dat de deze die dit door een en er heeft het hij in is maar met naar niet of om onder ook op "
    "over te tot uit van voor was werd worden wordt ze zich zijn",
    "а без более бы был была были было быть в во все для до его ее если же за и из или их к как когда которая которые "
    "который между на не но о об он она они от по после при с со так также таких то у что это этого",
)
_LISTS = [frozenset(fold(words).split()) for words in _BY_LANGUAGE]


def fillers_among(words: Sequence[str]) -> frozenset[str]:
    """Those of the language that one text has most of, since German's `die` and `war` say much in English."""
    return max(_LISTS, key=lambda fillers: sum(word in fillers for word in words)).union(_ANYWHERE).intersection(words)
