"""The closed word classes of English that descriptions use. Nouns are never listed."""


def _synonyms(*groups: str) -> dict[str, str]:
    """Maps each comma-separated word of a group to the group's first."""
    return {word: group.split(", ")[0] for group in groups for word in group.split(", ")}


RELATIONS = _synonyms(
    "on, on top of, upon, atop, onto, on the top of, on the edge of, on the corner of, "
    "on the end of, on the middle of, on the seat of, on the arm of",
    "under, underneath, beneath, below, down under",
    "in, inside, inside of, within, into, in one of",
    "behind, in back of, at the back of, round the back of",
    "in front of, at the front of, infront of",
    "near, near to, nearby, next to, beside, by, close to, close by, alongside, adjacent to, at, "
    "around, against, nearest, nearest to, closest to, nearer to, closer to, at the foot of, "
    "at the end of, by the side of, at the side of, to the side of, at the head of, "
    "at the edge of, in the middle of, in the centre of, in the center of, in the corner of, "
    "from, off",
    "opposite, across from, opposite to, opposite of, facing",
    "between, in between, amid, among",
    "above, over",
    "left of, to the left of, on the left of, on the left side of, at the left of",
    "right of, to the right of, on the right of, on the right side of, at the right of",
    "with, that has, which has, holding, having",
)

ATTRIBUTES = {
    "colour": _synonyms(
        "red, reddish, crimson, scarlet, maroon, burgundy",
        "orange",
        "yellow, yellowish, gold, golden",
        "green, greenish, olive, lime",
        "blue, bluish, navy, turquoise, teal, cyan",
        "purple, violet, lilac",
        "pink, magenta",
        "brown, brownish, tan",
        "beige, cream",
        "white, ivory",
        "grey, gray, silver",
        "black",
    ),
    "material": _synonyms(
        "wooden, wood, oak, pine, walnut",
        "metal, metallic, steel, stainless, aluminium, aluminum, brass, chrome",
        "plastic",
        "glass",
        "ceramic, porcelain, china, clay",
        "fabric, cloth, cotton, woollen, upholstered",
        "leather",
    ),
    "size": _synonyms(
        "small, little, tiny, smaller, smallest, short, shorter",
        "large, big, huge, bigger, biggest, larger, largest, tall, taller, tallest",
    ),
}

ROOMS = _synonyms(
    "kitchen",
    "bedroom, bed room, guest room",
    "living room, lounge, sitting room, livingroom, family room",
    "bathroom, restroom, washroom",
    "dining room",
    "office, study, home office",
    "hallway, hall, corridor, entrance",
    "garage",
    "playroom, nursery, kids room",
)

ARTICLES = set(
    "a an the my our your his her their some any that this those these one two three four "
    "several both another either".split()
)
NEGATIONS = {"not", "non", "isn't", "isnt", "aren't", "arent", "without", "neither", "nor"}
SHADES = {"dark", "light", "bright", "pale", "deep", "very", "mostly", "medium"}
MODIFIERS = {"coloured", "colored", "sized", "ish"}
# Words that say how much a relation holds, which is not tested.
DEGREES = (
    "too, very, so, all that, quite, really, fairly, rather, pretty, a bit, a little, "
    "slightly, immediately, exactly, straight, roughly, almost, nearly, partly, partially, half, "
    "halfway, mostly, completely, fully, deep, all the way"
).split(", ")

# Words of asking. Those of the second set may also be, or begin, the name of a thing.
REQUESTS = set(
    "hey hi hello ok okay please pls plz kindly thanks thank thx now then and "
    "i i'm i've i'd me you we us it "
    "let's lets could would will should might may do does did has have had is are am was be been "
    "can't cannot where where's what which there there's anyone anybody anywhere whether if "
    "about to for up know think wonder want wanted need like lost misplaced left dropped put "
    "forgot help try trying tell show take see seen go gone went check navigate come find finding "
    "locate look looking search searching seek fetch get bring grab retrieve approach".split()
)
REQUESTS_OR_NOUNS = {"can", "robot", "drive", "pick", "head", "spot", "move", "walk"}

# Words that join a thing to what is said of it, and mean nothing themselves.
LINKS = set(
    "that which that's it's is are was were it its i we you left put saw think be should must "
    "probably maybe somewhere just directly right located placed sitting lying standing resting "
    "hanging leaning hidden hiding kept stored shut tucked stashed away made of out but "
    "stuck wedged parked dropped fallen lives belongs usually last time has been "
    "got gets rolled fell slid sits stands lies one ones they they're them perhaps possibly "
    "preferably believe guess remember keep leave sleeping plugged charging folded mounted "
    "draped propped stacked piled perched pushed shoved concealed positioned situated currently "
    "still normally likely definitely".split()
)

# Words that begin a remark on a thing, and names that mean nothing without one.
REMARKS = set("that which that's i i'm i've i'd we you he she they".split())
VAGUE = {"thing", "things", "something", "anything", "object", "item", "stuff", "device"}

# Names whose first words are not attributes, or whose middle is not a relation.
COMPOUNDS = (
    "orange juice, red wine, white wine, green tea, black tea, olive oil, brown sugar, "
    "black pepper, white board, black board, cream cheese, pine cone, china cabinet, "
    "steel wool, metal detector, wood stove, lime juice, gold fish, jack in the box, "
    "rubik's cube, chef's knife, newton's cradle, go kart, "
    "search light, pop up, wind up, hi fi, hello kitty, "
    "walk in closet, walk in wardrobe, built in, all in one, plug in, ride on, clip on, "
    "carry on, slip on, roll on, over ear, in ear, pour over, ship in a bottle, chest of drawers"
).split(", ")

# One sees straight into these, so a thing "in" one is not hidden.
OPEN_FURNITURE = set(
    "shelf shelves bookshelf bookshelves bookcase rack stand tray plate dish chair armchair "
    "sofa couch bed".split()
)
# Never as small as a cup, however like one in a picture.
BULKY = set(
    "bed sofa couch armchair wardrobe dresser bookcase desk refrigerator fridge oven dishwasher "
    "toilet bathtub piano bicycle bike".split()
)
PEOPLE = set(
    "mum mom mother dad father son daughter brother sister wife husband partner friend grandma "
    "grandpa roommate flatmate".split()
)
PARTS = set(
    "top bottom back front side edge end corner middle foot head base shelf drawer seat arm leg "
    "legs cushion cushions surface".split()
)
FLOORS = {"floor", "ground"}
# Places that are everywhere, and so tell nothing.
EVERYWHERE = set("wall walls ceiling corner room house home apartment flat here there me".split())
