"""The figures that the two papers print."""

DATASETS_2016 = ("answer-answer", "headlines", "plagiarism", "postediting", "question-question")

BIT_TABLE_1 = dict(
    zip(
        DATASETS_2016,
        [(1572, 254), (1498, 249), (1271, 230), (3287, 244), (1555, 209)],
        strict=True,
    )
)
"""All pairs, and those with a gold score."""

BIT_TABLE_2 = {
    "word_sum": (0.48863, 0.62804, 0.80106, 0.79544, 0.51702, 0.64661),
    "word_ic": (0.37565, 0.55925, 0.75594, 0.77835, 0.51643, 0.59560),
    "align": (0.54530, 0.78140, 0.80473, 0.79456, 0.29972, 0.65319),
    "word_ic_unit": (0.52210, 0.69421, 0.78410, 0.79666, 0.58535, 0.67668),
    "align_lccw": (0.64349, 0.80295, 0.81391, 0.79863, 0.57826, 0.73044),
}
"""Runs 1, 2, 3, 2' and 3'. Here and below: Pearson on each dataset, then the weighted mean."""

BIT_TABLE_3: dict[str, tuple[tuple[str, ...], dict[str, tuple[float, ...]]]] = {
    "2015": (
        ("answers-forums", "answers-students", "belief", "headlines", "images"),
        {
            "align": (0.6404, 0.7543, 0.6724, 0.7671, 0.7927, 0.7426),
            "align_lccw": (0.6675, 0.7590, 0.7189, 0.8009, 0.8496, 0.7757),
        },
    ),
    "2014": (
        ("deft-forum", "deft-news", "headlines", "images", "OnWN", "tweet-news"),
        {
            "align": (0.452, 0.608, 0.734, 0.794, 0.705, 0.694, 0.688),
            "align_lccw": (0.484, 0.772, 0.753, 0.830, 0.824, 0.723, 0.746),
        },
    ),
}

ASOBEK_TABLE_1 = {
    "Total trigrams": 1_068_456_094,
    "Unique trigrams": 91_686,
    "Unique trigrams kept": 47_951,
}

ASOBEK_TABLE_2 = {
    "char3_sum": (0.4269, 0.6790, 0.7572, 0.8195, 0.2618, 0.5956),
    "char3_concat": (0.5228, 0.6374, 0.7852, 0.8425, 0.2635, 0.6178),
    "char3_set": (0.4792, 0.6865, 0.7778, 0.8409, 0.2480, 0.6143),
}

ASOBEK_TABLE_3 = {
    "char2_sum": (0.3869, 0.6422, 0.6204, 0.7439, 0.2768, 0.5340),
    "char2_concat": (0.4547, 0.6697, 0.7088, 0.8168, 0.3482, 0.5996),
    "char2_set": (0.4520, 0.6668, 0.6582, 0.7879, 0.3270, 0.5784),
    "char4_sum": (0.4587, 0.6757, 0.7743, 0.8295, 0.272, 0.6088),
    "char4_concat": (0.5375, 0.6023, 0.7507, 0.8356, -0.013, 0.5567),
    "char4_set": (0.4927, 0.6831, 0.7796, 0.8417, 0.255, 0.6183),
}
ASOBEK_TABLE_3_NOTE = (
    "The 4-grams' question-question figures are derived from the paper's overall ones."
)
