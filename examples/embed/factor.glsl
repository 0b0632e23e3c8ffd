const double factor = 3.0;
