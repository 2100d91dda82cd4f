"""English function words. They are indexed, but a query with other words is not scored on them."""

_WORDS = """
a about after all also am an and any are as at be because been before being between both but by can could d did do
does doing during each for from had has have having he her here him his how i if in into is it its itself ll m may me
more most my no nor not of on only or other our re s she should so some such t than that the their them then there
these they this those through to too until ve very was we were what when where which while who whom why will with
would you your
"""
STOPWORDS = frozenset(_WORDS.split())
