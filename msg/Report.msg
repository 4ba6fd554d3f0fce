# How an Order ended.

string order_id
bool done
float64 amount  # m or rad really covered
bool estimated  # by dead reckoning, for want of odometry
string reason  # for people
