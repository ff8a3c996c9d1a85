# A recommender and a generator, pre-trained where the data allows, sized for a laptop.
# Its values are the defaults in the options.py files.
{}
