"""The layered data set: plausible outfits on varied people, draped, rendered and stored."""
