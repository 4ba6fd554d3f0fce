# How an Order ended.

string order_id
bool done
float64 amount  # m or rad really covered
bool estimated  # by dead reckoning, for want of odometry
string reason  # for people
bool refused  # it was not even begun
string warning  # for people, about an order that was obeyed
