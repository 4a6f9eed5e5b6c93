"""The judge behind the C score: does a reply entail or contradict a persona sentence?"""
