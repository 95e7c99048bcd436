import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from drone_nav.errors import InputError
from drone_nav.sim.gym import DroneNavVectorEnv
from drone_nav.task.episode import Episode

ENV_IDS = ["DroneNav-v0", "DroneNav3D-v0"]


def create_episode(**fields):
    start = {"x": 1, "y": 2, "yaw_deg": 0}
    defaults = {"id": "a", "instruction": "go", "arena": {"landmarks": []}, "start": start}
    return Episode.model_validate(defaults | {"path": [[1, 2], [1.6, 2]]} | fields)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("env_id", "action_size", "pose_size"), [(ENV_IDS[0], 3, 3), (ENV_IDS[1], 5, 4)]
)
def test_environment_has_documented_spaces_and_passes_checker(env_id, action_size, pose_size):
    env = gymnasium.make(env_id, render_mode="rgb_array").unwrapped
    check_env(env)
    assert env.action_space == gymnasium.spaces.Box(-1, 1, (action_size,))
    assert {key: space.shape for key, space in env.observation_space.items()} == {
        "instruction": None,
        "image": (72, 128, 3),
        "pose": (pose_size,),
        "velocity": (pose_size,),
        "camera_position": (3,),
        "world_from_camera": (3, 3),
    }


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_vector_environment_matches_single_environment_across_resets(env_id):
    episodes = [create_episode(max_steps=3, instruction=text) for text in ("go", "fly", "über")]
    actual = gymnasium.make_vec(env_id, 1, episodes=episodes)
    expected = gymnasium.make_vec(env_id, 1, "sync", episodes=episodes)
    assert isinstance(actual, DroneNavVectorEnv)
    assert data_equivalence(actual.reset(seed=3)[0], expected.reset(seed=3)[0])
    actions = np.random.default_rng(0).uniform(-1, 1, (60, *actual.action_space.shape))
    actions[..., -1] -= 0.5
    end_counts = np.zeros(2)
    for action in actions:
        result = actual.step(action)
        assert data_equivalence(result[:4], expected.step(action)[:4])
        assert result[0] in actual.observation_space
        end_counts += result[2][0], result[3][0]
    assert end_counts.min() > 1


def test_reward_is_progress_plus_success():
    env = gymnasium.make("DroneNav-v0", episodes=[create_episode()])
    env.reset(seed=0)
    assert sum(env.step(np.array([1, 0, -1], "f"))[1] for _ in range(3)) > 0.3
    assert env.step(np.array([0, 0, 1], "f"))[1:] == (1, True, False, {"success": True})


def test_3d_success_requires_goal_height():
    episode = create_episode(path=[[1, 2]], waypoints=[{"index": 0, "height_m": 1.4}])
    env, stop = gymnasium.make("DroneNav3D-v0", episodes=[episode]), np.array([0, 0, 0, 0, 1], "f")
    env.reset(seed=0)
    assert env.step(stop)[1:] == (0, True, False, {"success": False})
    env.reset(seed=0)
    results = [env.step(np.array([0, 0, 0, 1, -1], "f")) for _ in range(4)]
    assert sum(result[1] for result in results) > 0.6
    assert results[-1][0]["pose"][3] == pytest.approx(1.4, abs=0.01)
    assert results[-1][0]["velocity"][3] == pytest.approx(0.4, abs=0.01)
    assert env.step(stop)[1:] == (1, True, False, {"success": True})


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_generated_episodes_fit_observation_and_action_spaces(env_id):
    env = gymnasium.make_vec(env_id, 50)
    assert env.reset(seed=0)[0] in env.observation_space
    heights = {w.height_m for episode in env.current_episodes.values() for w in episode.waypoints}
    assert (heights <= {0.7}) == (env_id == "DroneNav-v0")
    assert "turn 135° left" in env.single_observation_space["instruction"]


@pytest.mark.parametrize("vehicle", ["builtin:airsim", "builtin:varied", "mujoco", "airsim"])
def test_environment_flies_each_simulator_by_its_command_line_name(vehicle, serve):
    episode, vehicle = create_episode(), serve().url if vehicle == "airsim" else vehicle
    with gymnasium.make("DroneNav-v0", episodes=[episode], vehicle=vehicle) as env:
        for _ in range(2):
            observation, info = env.reset(seed=0)
            assert info == {"current_episode": episode} and observation["image"].any()
            assert sum(env.step(np.array([1, 0, -1], "f"))[1] for _ in range(3)) > 0.25
            assert env.step(np.array([0, 0, 1], "f"))[4] == {"success": True}


def test_unknown_vehicle_and_shared_airsim_instance_are_refused():
    with pytest.raises(InputError, match="expected builtin"):
        DroneNavVectorEnv(vehicle="bultin")
    with pytest.raises(InputError, match="num_envs = 2"):
        DroneNavVectorEnv(2, vehicle="airsim://127.0.0.1:1")


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_autoreset_reports_its_episode_beside_episode_statistics(mode):
    env = gymnasium.make_vec("DroneNav-v0", 2, mode, episodes=[episode := create_episode()])
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    assert list(env.reset(seed=0)[1]["current_episode"]) == [episode, episode]
    env.step(np.array([[0, 0, 1], [0, 0, -1]], "f"))
    info = env.step(np.array([[0, 0, -1], [0, 0, 1]], "f"))[4]
    assert list(info["current_episode"]) == [episode, None]
    assert list(info["_episode"]) == [False, True]
