# Tree search, guided by the network.
_target_: smallwits.agents.SearchAgent
simulations: 600  # 0: the network alone.
