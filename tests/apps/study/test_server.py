"""Access control, validation and durability of the study's server. Raters are scripted."""

import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.parse import urlencode, urljoin

import pytest

from drone_nav.apps.study.ratings import load_ratings
from tests.apps.study.scripted import fill_form, find_form_url
from tests.waiting import wait_for


def test_a_rater_cannot_reach_other_raters_pages_or_the_organisers(create_rating_study, enrol):
    study = create_rating_study()
    rater, other_page = enrol(study), enrol(study).get_page()
    other_url = rater.link + find_form_url(other_page).rpartition("/")[2]
    assert rater.client.post(other_url, data=fill_form(other_page)).status_code == 404
    urls = [
        f"/organiser/{secret}/{name}"
        for secret in (rater.link.split("/")[2], study.entry_token, "é")
        for name in ("", "ratings.csv", "excluded_ratings.csv", "participants.csv")
    ]
    urls += [f"{other_url}/arena.jpg", "/", "/enter/guess", "/rater/1/", "/study.sqlite"]
    urls += [f"/{directory}/..%2Fapp.py" for directory in ("static", "common")]
    urls += ["/landmarks/..%2Fx.jpg", f"/static/{study.path}"]
    assert {rater.client.get(url, follow_redirects=True).status_code for url in urls} == {404}
    assert rater.get_organiser_file("study.sqlite").status_code == 404
    assert rater.client.get(rater.link, headers={"Host": "elsewhere.example"}).status_code == 400


def test_an_invalid_answer_is_refused_and_stays_in_the_form(create_rating_study, enrol):
    rater = enrol(study := create_rating_study())
    response = rater.submit_form(**{"score-path": 9, "comment": "</textarea><b>"})
    assert response.status_code == 400 and "&lt;/textarea&gt;&lt;b&gt;" in response.text
    assert not load_ratings(study)
    form_url = find_form_url(response.text)
    assert find_form_url(rater.client.get(form_url, follow_redirects=True).text) == form_url


def test_an_answer_that_cannot_be_stored_is_not_acknowledged(create_rating_study, enrol):
    page = (rater := enrol(study := create_rating_study())).get_page()
    study.fetch_rows("PRAGMA query_only = ON")
    assert rater.submit_form(page).status_code == 503
    study.fetch_rows("PRAGMA query_only = OFF")
    assert rater.submit_form(page).status_code == 303 and len(load_ratings(study)) == 3


def test_remote_raters_need_a_public_url_whose_path_is_used(cli, create_rating_study, web_server):
    directory = create_rating_study().path.parent
    assert "--public-url" in cli("study", "serve", directory, "--host", "0.0.0.0")[2]
    port = web_server.free_port()
    options = ("--port", port, "--public-url", "https://lab.example/rate/")
    _, link = web_server("study", "serve", directory, *options)
    assert link.startswith("https://lab.example/rate/enter/")
    local_link = link.replace("https://lab.example", f"http://127.0.0.1:{port}")
    request = urllib.request.Request(local_link, b"consent=yes", {"Host": "lab.example"})
    with urllib.request.urlopen(request) as response:
        assert "/rate/rater/" in response.url
        assert 'href="/rate/common/style.css"' in response.read().decode()


@pytest.mark.slow
def test_no_acknowledged_rating_is_lost_or_duplicated_by_a_kill(create_rating_study, web_server):
    study = create_rating_study(raters_per_item=60, items_per_rater=6)
    command = ("study", "serve", study.path.parent, "--port", web_server.free_port())
    server, entry_link = web_server(*command)
    acknowledged, all_enrolled = [], threading.Barrier(50)

    def fetch_with_retries(url, form=None):
        """Return the final URL and the text of the response."""
        results, data = [], form and urlencode(form).encode()

        def try_fetch():
            try:
                with urllib.request.urlopen(urljoin(entry_link, url), data, 60) as response:
                    results.append((response.url, response.read().decode()))
            except OSError, HTTPException:
                return False
            return True

        wait_for(try_fetch)
        return results[0]

    def rate_flights(rater_index):
        link = fetch_with_retries(entry_link, {"consent": "yes"})[0].removesuffix("tutorial")
        all_enrolled.wait()
        _, page = fetch_with_retries(link)
        for index in range(6):
            form = fill_form(page, 1 + index % 5) | {"comment": f"{rater_index} {index}"}
            duplicate = threading.Thread(
                target=fetch_with_retries, args=(find_form_url(page), form)
            )
            duplicate.start()
            _, page = fetch_with_retries(find_form_url(page), form)
            acknowledged.append((form["comment"], form["score-goal"]))
            duplicate.join()

    def load_stored():
        return [(row.comment, row.score) for row in load_ratings(study) if row.statement == "goal"]

    with ThreadPoolExecutor(50) as pool:
        futures = [pool.submit(rate_flights, index) for index in range(50)]
        wait_for(lambda: len(acknowledged) >= 100)
        server.kill()
        server.wait()
        assert set(acknowledged) <= set(load_stored())
        web_server(*command)
        for future in futures:
            future.result()
    assert sorted(load_stored()) == sorted(acknowledged) and len(acknowledged) == 300
