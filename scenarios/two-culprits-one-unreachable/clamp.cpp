double clamp(const double *value, double most) { return *value < most ? *value : most; }
