"""The textbook model-free learners. They learn by trying moves, and never look ahead."""

from smallwits.learners.model_free.dqn import DQN
from smallwits.learners.model_free.ppo import PPO
from smallwits.learners.model_free.q_learning import QLearning
from smallwits.learners.model_free.reinforce import Reinforce
from smallwits.learners.model_free.sarsa import Sarsa

__all__ = ["DQN", "PPO", "QLearning", "Reinforce", "Sarsa"]
