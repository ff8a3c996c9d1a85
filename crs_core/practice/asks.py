"""What a practice user says, and small talk. No wording here knows what the catalogue holds."""

GREETINGS = (
    ("Hi!", "Hello! What are you looking for?"),
    ("Hey, how are you?", "Fine, thanks. What can I help you find?"),
    ("Hello there", "Hi! What kind of thing do you like?"),
    ("Good evening. Can you help me?", "Of course. What are you in the mood for?"),
)
OPENINGS = (*GREETINGS, *[()] * len(GREETINGS))
VAGUE = (
    ("Hmm, I'm not sure.", "What is one that you have liked?"),
    ("No, that's not for me.", "What would you like instead?"),
    ("I don't really know what I want.", "Can you name a favourite of yours?"),
)
REACTIONS = (
    ("Oh, interesting.", "I hope you like it."),
    ("I see", "Just ask if you'd like another suggestion."),
    ("Ha, good to know!", "Glad to help."),
)
OPEN = (
    "What would you recommend?",
    "Any suggestions?",
    "I'm looking for something new. Surprise me.",
    "I can't decide, and I'm open to anything. What should I try?",
)
BY_VALUE = (
    "Can you suggest something? I like {value}.",
    "I'm in the mood for {value}.",
    "What would you recommend to a fan of {value}?",
    "Anything with {value}?",
    "Lately it has been all {value} for me, and I have run out of ideas. What else is there?",
)
BY_ITEM = (
    "I loved {title}. What next?",
    "Something like {title}, please.",
    "Looking for anything similar to {title}. It stayed with me for days. Thanks in advance!",
    "My favourite is {title}. Any suggestions?",
)
BY_WORDS = (
    "I'm looking for something about {words}.",
    "Something for {words}",
    "I need one with {words}, please.",
    "{words}",
    "Can you recommend anything to do with {words}? Old or new, I don't mind.",
)
MORE = (
    "That was great. Anything else like it?",
    "Yes, I loved that one!",
    "Nice, that's just my kind of thing. What else?",
    "More like that, please.",
)
ANOTHER = (
    "I know that one already.",
    "Something else, please.",
    "Hmm. Do you have any other ideas?",
    "OK, and another?",
)
REMARKS = ("I think you will enjoy it.", "It is worth a try.", "It fits what you told me.")
CLOSINGS = (
    ("Thanks, I'll try that.", "You're welcome. Enjoy!"),
    ("Perfect, thank you. Bye!", "Goodbye!"),
    ("Great, that's all I needed.", "Glad to help."),
)

ATTRIBUTE = (
    "What is the {attribute}?",
    "What's its {attribute}?",
    "Who is the {attribute}?",
    "Sounds good. Can you tell me its {attribute}?",
    "What is the {attribute} of {title}?",
    "Do you know what the {attribute} of that one is?",
)
OTHER_QUESTIONS = (
    "What is it about?",
    "What's {title} about?",
    "Tell me more.",
    "Why that one?",
    "Is it any good?",
    "When is it from?",
    "When did {title} come out?",
    "Who is behind it?",
    "How much is it?",
)
NOTE = (
    "What do you know about {words}?",
    "Is there any mention of {words}?",
    "How does it go with {words}?",
    "Does it have {words}?",
)
