from random import Random

from bot.speech.topics import topics
from bot.store import preferences


async def test_subjects_beat_commoner_grammar_in_a_language_that_nobody_speaks(pupil):
    rng = Random(1)
    grammar = ["zu", "ko", "mimbolat", "varashen", "ne", "tolopiru"]
    subjects = ["gax", "pellin", "orrum", "dask"]
    await pupil.learn(
        *(
            " ".join(rng.sample([*rng.choices(grammar, k=6), subject], 7))
            for subject in subjects * 2
            for _ in range(60)
        )
    )
    assert dict(await pupil.think(topics, 4)) == dict.fromkeys(subjects, 120)
    await pupil.server.write(preferences.block, "gax")
    assert "gax" not in dict(await pupil.think(topics, 10))


async def test_a_few_messages_are_enough_to_leave_out_the_small_words(pupil):
    await pupil.learn("the dragon is going to the castle", "a dragon and a wizard", "to the castle")
    found = dict(await pupil.think(topics, 10))
    assert found.keys() >= {"dragon", "castle"}
    assert not found.keys() & {"the", "to", "a", "is", "and"}
