"""Writes the made-up corpora of the guide into the current folder. No review, message or site in them is real."""

import csv
import json
import random
from pathlib import Path

# Each remark has its weight in the first year and in the last.
PRAISE = {
    ("It boils fast.", "Boils fast, even when full.", "Very quiet and it boils fast."): (5, 5),
    ("Easy to clean.", "The wide top is easy to clean.", "Light, and easy to clean."): (3, 3),
    ("It pours without dripping.", "The spout pours without dripping."): (2, 2),
    ("Looks good on the counter.", "The steel looks good."): (2, 2),
    ("I love the whistle.", "The whistle is loud enough to hear upstairs."): (5, 0),
    ("The app is handy.", "I start it from bed with the app."): (0, 5),
}
COMPLAINTS = {
    ("The lid leaks.", "After a week the lid leaks when I pour.", "Sadly the lid leaks at the hinge."): (
        0,
        12,
    ),
    ("The handle gets hot.", "Careful, the handle gets hot near the top."): (4, 4),
    ("The water tastes of plastic.", "My tea still tastes of plastic."): (3, 3),
    ("It stopped working in a month.", "Stopped working after ten weeks.", "Ours stopped working."): (3, 3),
    ("Customer service never replied.", "I wrote twice and customer service never replied."): (2, 2),
    ("The cord is short.", "It needs a longer cord."): (1, 1),
}
OPENINGS = ("Bought for", "A gift for", "Ordered for", "We got it for")
OWNERS = (
    "my mother",
    "the office",
    "our flat",
    "a friend",
    "the caravan",
    "my son",
    "the workshop",
    "a neighbour",
)
SEASONS = ("spring", "summer", "autumn", "winter")
ADVERT = "Total junk! Get yours at Kettle World instead."
YEARS = range(2019, 2025)

TOPICS = {
    "billing": "invoice charged twice card receipt payment price tax",
    "delivery": "parcel courier late address tracking arrived door depot",
    "repairs": "broken leaks switch warranty spare fault cracked fix",
}
COMMON = "order kettle please help today week number again still thanks question account"
AGENTS = {"billing": "Mara Quill", "delivery": "Odo Fenwick", "repairs": "Tilda Brandt"}

SITES = {
    "tides.example": "tide harbour chart buoy survey current",
    "stars.example": "comet orbit lens eclipse survey planet",
    "bread.example": "dough crust oven flour starter loaf",
    "prizes.example": "winner claim free click bonus prize",
    "deals.example": "discount offer free click coupon sale",
}
FILLER = "the a new of our with today and more about page read"


def remark(generator: random.Random, remarks: dict[tuple[str, ...], tuple[int, int]], year: int) -> str:
    share = (year - YEARS[0]) / (len(YEARS) - 1)
    # What is new comes all at once, in the last two years.
    weights = [
        last * (share > 0.7) if not first else first + (last - first) * share
        for first, last in remarks.values()
    ]
    return generator.choice(generator.choices(list(remarks), weights)[0])


def reviews(generator: random.Random) -> list[tuple[str, int, str]]:
    rows = [(f"2022-03-{day:02}", 1, ADVERT) for day in range(1, 29) for _ in range(3)]
    for year in YEARS:
        for _ in range(100):
            stars = generator.choice([1, 1, 2, 3, 4, 5, 5, 5])
            kinds = [PRAISE if generator.random() < (stars - 0.8) / 4.4 else COMPLAINTS for _ in range(2)]
            opening = (
                f"{generator.choice(OPENINGS)} {generator.choice(OWNERS)} in {generator.choice(SEASONS)}."
            )
            sentences = dict.fromkeys([opening, *(remark(generator, kind, year) for kind in kinds)])
            rows.append(
                (
                    f"{year}-{generator.randint(1, 12):02}-{generator.randint(1, 28):02}",
                    stars,
                    " ".join(sentences),
                )
            )
    return sorted(rows)


def ticket(generator: random.Random, label: str) -> dict[str, str]:
    """The words only hint at the label, and the signature gives it away."""
    words = [*generator.choices(COMMON.split(), k=8), *generator.choices(TOPICS[label].split(), k=2)]
    words += generator.choices(" ".join(TOPICS.values()).split(), k=3)
    generator.shuffle(words)
    return {"label": label, "text": f"{' '.join(words)}\n-- \nAnswered by {AGENTS[label]}, customer care"}


def page(generator: random.Random, host: str, number: int) -> bytes:
    words = generator.choices(SITES[host].split(), k=5) + generator.choices(FILLER.split(), k=7)
    generator.shuffle(words)
    menu = f"Welcome to {host.partition('.')[0]} home news archive contact privacy newsletter"
    link = generator.choice(list(SITES)[: 3 if number else 5])
    html = f'<nav>{menu}</nav><p>{" ".join(words)}</p><a href="https://{link}/"></a>'
    response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
    headers = (
        f"WARC-Type: response\r\nWARC-Target-URI: https://{host}/{number}\r\nContent-Length: {len(response)}"
    )
    return f"WARC/1.0\r\nContent-Type: application/http\r\n{headers}\r\n\r\n{response}\r\n\r\n".encode()


def main() -> None:
    with open("kettles.csv", "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("date", "stars", "review"), *reviews(random.Random(1))]
        )
    generator = random.Random(2)
    tickets = [ticket(generator, label) for _ in range(80) for label in TOPICS]
    Path("tickets.jsonl").write_text("".join(json.dumps(each) + "\n" for each in tickets))
    Path("sites").mkdir(exist_ok=True)
    for part, numbers in enumerate((range(6), range(6, 12))):
        pages = [page(generator, host, number) for number in numbers for host in SITES]
        Path(f"sites/part-{part}.warc").write_bytes(b"".join(pages))


if __name__ == "__main__":
    main()
