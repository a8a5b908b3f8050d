"""The class's database, which holds everything: quests, people, work, the queue and grades."""
