"""English words that state no fact: they are neither names nor a plot."""

from crs_core.understanding.attributes import stem

# Any of these may have a stray capital in mid-sentence without being a name.
_GRAMMAR = """
a about above absolutely across actually after again against ah aha all almost along already
alright also although always am among an and another any anybody anyone anything anyway anyways
are aren around as at aw aww be because been before behind being below besides between both but by
bye can cannot certainly cheers could couldn d definitely despite did didn do does doesn don dont
down during each either else enough especially even ever every everybody everyone everything
except few for from goodbye gosh ha had hadn haha has hasn have haven having he hello her here
hers hey hi him his hm hmm how however i id if im in indeed inside instead into is isn it its
itself ive just least less let lets like ll lol m many may maybe me might mine more most much must
my myself neither never no nobody none nope nor not nothing now of off often oh ok okay omg on
once one ones only onto ooh oops or other others otherwise our out over overall per perhaps please
plus probably quite rather re really s same several shall she should shouldn since so some somebody
someone something sometimes soon sorry still such sure t than thank thanks that thats the their
them themselves then there therefore these they this those though through throughout to together
too toward towards tv um under unless unlike until up upon us usually ve very was wasn we well were
weren what whatever whats when whenever where whether which while who whoever whom whose why will
with within without won would wouldn wow yeah yep yes yet you your yours yourself yup
check enjoy good great try
"""
_RECOMMENDING = """
afternoon agree amazing appeal ask available awesome bad based beautiful believe best better bet
brilliant call catalog catalogue chance chat check choice choose classic come consider cool cost
curious day delightful describe description detail different earlier easy enjoy enjoyable
entertaining evening excellent exciting fan fantastic favorite favourite feature feel find fine
first fit follow friend fun funny get give given glad go good got great guess happy hear heard help
helpful highly hope idea include incredible information interest interesting keep kind know known
later latest learn left listed little look lot love lovely made make match mean mention mind mood
morning name need new next nice night offer old option original part particular people perfect
personal personally pick pleasure popular possible prefer preference pretty problem question read
ready reason recent recently recommend recommendation release remember right said say see seem seen
share show similar sort sound special start story strong style suggest suggestion suit super take
talk taste tell terrific thing think thought time title today told tonight top totally true truly
try type understand use wait want watch way weekend welcome wish wonderful work worth year
"""
GRAMMAR = frozenset(_GRAMMAR.split())
ORDINARY_STEMS = frozenset(map(stem, (_GRAMMAR + _RECOMMENDING).split()))


def ordinary(words: str) -> bool:
    """Whether folded words, as `phrase` gives them, are all ordinary."""
    return all(stem(word) in ORDINARY_STEMS for word in words.split())
