"""What the cluster engines share: the tasks, what they send each other, and what nodes need."""
