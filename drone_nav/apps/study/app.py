"""The study's web application. Every page's URL holds a secret token."""

import flask
from flask.typing import ResponseReturnValue

from drone_nav.apps.study.database import Study
from drone_nav.apps.study.entry_view import EntryView
from drone_nav.apps.study.organiser_views import OrganiserViews
from drone_nav.apps.study.participant_views import SceneRenderer
from drone_nav.apps.study.participants import format_time
from drone_nav.apps.study.rater_views import RaterViews
from drone_nav.apps.study.writer_views import WriterViews
from drone_nav.apps.web.app import create_app
from drone_nav.errors import DroneNavError

PAGE_URL = "/rater/<rater_token>/<page_token>"


def create_study_app(
    study: Study, renderer: SceneRenderer, hosts: list[str], is_https: bool
) -> flask.Flask:
    """Return an application that answers requests for `hosts`."""
    app = create_app("drone_nav.apps.study", hosts)
    app.add_template_filter(format_time)
    app.context_processor(
        lambda: {"settings": study.load_config(), "is_collection": study.is_collection}
    )

    @app.errorhandler(DroneNavError)
    def report_storage_error(error: DroneNavError) -> ResponseReturnValue:
        app.logger.error("%s", error)
        message = "The study cannot save anything at the moment. Please reload this page later."
        return message, 503

    participant = (WriterViews if study.is_collection else RaterViews)(study, renderer)
    landmark_url = (
        f"{PAGE_URL}/landmarks/<int:index>.jpg" if study.is_collection else "/landmarks/<kind>.jpg"
    )
    organiser = OrganiserViews(study)
    app.route("/enter/<entry_token>", methods=["GET", "POST"])(
        EntryView(study, is_https).enter_study
    )
    app.get("/rater/<rater_token>/tutorial")(participant.show_tutorial)
    app.get("/rater/<rater_token>/")(participant.show_page)
    app.get(PAGE_URL)(participant.redirect_to_page)
    app.post(PAGE_URL)(participant.submit_answer)
    app.get(f"{PAGE_URL}/arena.jpg")(participant.send_overhead)
    app.get(f"{PAGE_URL}/views.jpg")(participant.send_camera_frames)
    app.get(landmark_url)(participant.send_landmark)
    app.get("/organiser/<organiser_token>/")(organiser.show_progress)
    app.get("/organiser/<organiser_token>/<name>")(organiser.send_download)
    return app
