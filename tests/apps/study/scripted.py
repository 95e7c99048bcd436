"""Scripted participants, and synthetic flights for them to rate."""

import html
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from drone_nav.api.study_server import BuiltinRenderer
from drone_nav.apps.study.app import create_study_app
from drone_nav.apps.study.config import StudyConfig
from drone_nav.apps.study.ratings import load_ratings
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import write_episodes
from drone_nav.task.flight import Flight, write_flights

KINDS = ("Banana", "Gorilla", "Mushroom", "Pumpkin")


def create_episode(index, **changes):
    """Return an episode whose instruction and path are unique to `index`."""
    kind, y = KINDS[index % len(KINDS)], 1 + index / 5
    landmarks = [{"kind": kind, "x": 3.5, "y": y}, {"kind": "Windmill", "x": 2, "y": 4}]
    fields = {
        "id": f"secret-episode-{index}",
        "instruction": f"go to the {kind.lower()} within {index + 10} seconds",
        "arena": {"landmarks": landmarks},
        "start": {"x": 0.5, "y": 2, "yaw_deg": 0},
        "path": [(0.5, 2), (3, y)],
        "tags": ["secret-tag"],
    }
    return Episode.model_validate(fields | changes)


def write_run(directory, episodes, progress=1.0, **changes):
    """Write straight, climbing flights that cover the fraction `progress` of their paths."""
    flights = []
    for episode in episodes:
        start, end = episode.points[[0, -1]]
        positions = np.linspace(start, start + progress * (end - start), 8)
        heights = np.linspace(0.7, 1.5, 8)
        flight = Flight(episode.id, positions, True, yaws=np.linspace(0, 1, 8), heights=heights)
        flights.append(replace(flight, **changes))
    write_flights(directory / "flights.jsonl", flights)
    write_episodes(directory / "tasks.jsonl", episodes)
    return directory


def create_app(study):
    return create_study_app(study, BuiltinRenderer(), ["localhost", "127.0.0.1"], is_https=False)


def find_form_url(page):
    return next(iter(re.findall('method="post" action="(.*?)"', page)), None)


def find_code(page):
    return next(iter(re.findall('id="code">(.*?)<', page)), None)


def find_instruction(page):
    return html.unescape(re.search('id="instruction">“(.*?)”</h1>', page)[1])


def fill_form(page, score=4, is_careless=False):
    """Return the form data for a rating page. Unless `is_careless`, it passes a check."""
    if not is_careless and (label := re.search("choose “(.*?)”", html.unescape(page))):
        score = StudyConfig().scale.index(label[1]) + 1
    return dict.fromkeys(re.findall('name="(score-.*?)"', page), score)


def count_raters(study):
    """Return the number of raters of each flight that has any."""
    ratings = [rating for rating in load_ratings(study) if rating.statement == "goal"]
    return Counter((rating.system, rating.episode) for rating in ratings)


class ScriptedParticipant:
    """A browser that has opened the entry link, with `query`, of a served `study`."""

    def __init__(self, study, app, query="", client=None):
        self.study, self.client = study, client or app.test_client()
        self.entry_link = f"/enter/{study.entry_token}{query}"
        self.entry_response = self.client.get(self.entry_link)

    def give_consent(self):
        hidden = re.findall('type="hidden" name="(.*?)" value="(.*?)"', self.entry_response.text)
        response = self.client.post(self.entry_link, data={"consent": "yes", **dict(hidden)})
        self.link = (response.location or "").removesuffix("tutorial")
        return response

    def get_page(self):
        return self.client.get(self.link).text

    def get_organiser_file(self, name=""):
        return self.client.get(f"/organiser/{self.study.organiser_token}/{name}")

    def submit_form(self, page=None, score=4, is_careless=False, **fields):
        page = page or self.get_page()
        data = fill_form(page, score, is_careless) | {"instruction": "go ahead"} | fields
        return self.client.post(find_form_url(page), data=data)

    def answer_pages(self, limit=1000, **answer):
        """Answer up to `limit` pages, and return them."""
        pages = []
        while len(pages) < limit and find_form_url(page := self.get_page()):
            assert self.submit_form(page, **answer).status_code == 303
            pages.append(page)
        return pages
