image: ""
database: postgres://db/shop
# The sandbox's node crashes a container that is given --crash, which stands for a bad configuration.
args: []
