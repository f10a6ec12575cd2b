"""Train a policy for skirmish-5v6 with sb3-contrib's MaskablePPO, and test it on unseen seeds.

    pip install sb3-contrib matplotlib
    python examples/train_skirmish.py

It writes learning-curve.png, and trained.wfr for `wayfield replay view`.
"""

import argparse
import time

import numpy as np
import torch
from matplotlib.figure import Figure
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

import wayfield.envs

SCENARIO, MAX_STEPS = "skirmish-5v6", 100
TEST_SEED, TEST_EPISODES = 5_000_000, 500
OWN, SLOTS, PLAIN_ACTIONS = 5, 11, 6  # the other actions each attack one enemy's slot
WIDTH = 32
ENVS, ROLLOUT, ROLLOUTS_A_TEST = 256, 32, 8


class Adapter(VecEnv):
    """Stable-Baselines3 has its own interface for vector environments. This gives it unit lists."""

    def __init__(self, env):
        self.env = env
        super().__init__(
            env.num_envs, env.single_observation_space["units"], env.single_action_space
        )

    def reset(self):
        return self.env.reset(seed=self._seeds)[0]["units"]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observation, rewards, terminated, truncated, info = self.env.step(self.actions)
        infos = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(truncated):
            last = info["final_obs"][index]["units"]
            infos[index] = {"TimeLimit.truncated": True, "terminal_observation": last}
        return observation["units"], rewards, terminated | truncated, infos

    def get_attr(self, name, indices=None):
        return [getattr(self.env, name)] * self.num_envs

    def env_method(self, name, *args, indices=None, **keywords):
        return getattr(self.env, name)(*args, **keywords)

    def set_attr(self, name, value, indices=None):
        setattr(self.env, name, value)

    def env_is_wrapped(self, wrapper, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.env.close()


class Pairs(nn.Module):
    """One small network for each pair of an own unit and a slot, so order does not matter."""

    latent_dim_pi, latent_dim_vf = 1, 2 * WIDTH

    def __init__(self, names):
        super().__init__()
        self.place = [names.index(name) for name in ("x", "y")]
        self.rest = [names.index(name) for name in ("own", "health", "reload", "targeted")]
        self.pair = nn.Sequential(nn.Linear(2 * len(self.rest) + 3, WIDTH), nn.ReLU())
        self.unit = nn.Sequential(nn.Linear(2 * WIDTH + 2, 2 * WIDTH), nn.Tanh())
        self.plain, self.query = nn.Linear(2 * WIDTH, PLAIN_ACTIONS), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, flat):
        units = flat.reshape(len(flat), SLOTS, -1)
        present, place, rest = units[..., :1], 6 * units[..., self.place] - 3, units[..., self.rest]
        offset = place[:, None] - place[:, :OWN, None]
        one, other = torch.broadcast_tensors(rest[:, :OWN, None], rest[:, None])
        distance = 2 * offset.norm(dim=-1, keepdim=True) - 3
        pairs = self.pair(torch.cat([one, other, offset, distance], -1)) * present[:, None]
        friends, foes = pairs.split([OWN, SLOTS - OWN], 2)
        own = self.unit(torch.cat([friends.mean(2), foes.mean(2), place[:, :OWN] / 3], -1))
        attacks = (foes * self.query(own)[:, :, None]).sum(-1)
        logits = torch.cat([self.plain(own), attacks], -1)
        return logits.flatten(1), (own * present[:, :OWN]).mean(1)

    def forward_actor(self, flat):
        return self(flat)[0]

    def forward_critic(self, flat):
        return self(flat)[1]


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *args, names, **keywords):
        self.names = names
        super().__init__(*args, ortho_init=False, **keywords)
        self.action_net = nn.Identity()  # `Pairs` gives the logits itself

    def _build_mlp_extractor(self):
        self.mlp_extractor = Pairs(self.names)


def win_rate(env, choose, replay=None):
    """The share of first episodes that are won. Training never draws these seeds."""
    observation, _ = env.reset(seed=TEST_SEED)
    playing, wins = np.ones(env.num_envs, bool), 0
    while playing.any():
        observation, _, terminated, truncated, info = env.step(choose(observation))
        won = np.flatnonzero(playing & info["won"])
        if replay and len(won) and not wins:
            env.save_replay(replay, won[0])
        wins += len(won)
        playing &= ~(terminated | truncated)
    return wins / env.num_envs


def draw(curve, baselines, path):
    axes = Figure((6.4, 3.2), layout="constrained").subplots()
    axes.plot(*zip(*curve, strict=True), marker="o", label="MaskablePPO")
    for (name, rate), style in zip(baselines.items(), (":", "--"), strict=True):
        axes.axhline(rate, color="grey", linestyle=style, label=name)
    axes.set(xlabel="Training steps", ylabel=f"Share won of {TEST_EPISODES} unseen seeds")
    axes.set(ylim=(-0.03, 1.03), title=SCENARIO)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend()
    axes.figure.savefig(path)


def main(steps, seed):
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    env = wayfield.envs.make_vec(SCENARIO, ENVS, max_steps=MAX_STEPS, autoreset_mode="SameStep")
    test = wayfield.envs.make_vec(SCENARIO, TEST_EPISODES, max_steps=MAX_STEPS)
    model = MaskablePPO(
        Policy,
        Adapter(env),
        policy_kwargs={"names": env.names["units"]},
        learning_rate=3e-3,
        n_steps=ROLLOUT,
        batch_size=512,
        n_epochs=2,
        gamma=0.98,
        gae_lambda=0.9,
        seed=seed,
    )
    dice = np.random.default_rng(seed)

    def trained(seen):
        return model.predict(seen["units"], action_masks=seen["action_mask"], deterministic=True)[0]

    def random(seen):
        return (seen["action_mask"] + dice.random(seen["action_mask"].shape)).argmax(-1)

    baselines = {
        "Random actions": win_rate(test, random),
        "No orders": win_rate(test, lambda _: np.zeros(test.action_space.shape, int)),
    }
    for name, rate in baselines.items():
        print(f"{name}: {rate:.1%} won")
    curve = []
    while model.num_timesteps < steps:
        model.learn(ENVS * ROLLOUT * ROLLOUTS_A_TEST, reset_num_timesteps=False)
        curve.append((model.num_timesteps, win_rate(test, trained, "trained.wfr")))
        print(f"{curve[-1][0]:,} steps, {time.process_time():.0f} CPU s: {curve[-1][1]:.1%} won")
    draw(curve, baselines, "learning-curve.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--steps", type=int, default=450_000)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
